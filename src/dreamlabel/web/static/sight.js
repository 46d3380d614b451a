// Which words have been on screen. Nobody has judged the others, so an answer waits for them.

const SLACK = 3; // pixels
const HEADROOM = 60; // pixels above the first unseen word, for its captions and the line before

export class Sight {
  /** The starts of the words whose upper edge has been in view, and those whose lower edge has. */
  #tops = new Set();
  #bottoms = new Set();

  /** `frame` is the element that scrolls. */
  constructor(frame) {
    this.frame = frame;
  }

  takeOver(other) {
    this.#tops = other.#tops;
    this.#bottoms = other.#bottoms;
  }

  lacks({ word }) {
    return !(this.#tops.has(word[0]) && this.#bottoms.has(word[0]));
  }

  /** Note those of the pieces that are in view now. Returns whether any is new. */
  look(pieces) {
    const before = this.#tops.size + this.#bottoms.size;
    if (!this.frame.checkVisibility()) return false;
    const { top, bottom } = this.frame.getBoundingClientRect();
    const isInView = (y) =>
      Math.max(top, 0) - SLACK <= y && y <= Math.min(bottom, window.innerHeight) + SLACK;
    for (const piece of pieces.filter((piece) => piece.word && this.lacks(piece))) {
      const box = piece.node.getBoundingClientRect();
      if (isInView(box.top)) this.#tops.add(piece.word[0]);
      if (isInView(box.bottom)) this.#bottoms.add(piece.word[0]);
    }
    return this.#tops.size + this.#bottoms.size > before;
  }

  /** Bring what has not been seen of a piece near the top, with as much as fits after it. */
  scrollTo({ node, word }) {
    this.frame.scrollIntoView({ block: "nearest" });
    const [box, frame] = [node.getBoundingClientRect(), this.frame.getBoundingClientRect()];
    const margin = Math.min(frame.height / 4, HEADROOM);
    const edge = this.#tops.has(word[0]) && box.height > frame.height - margin ? box.bottom : box.top;
    this.frame.scrollTop += edge - frame.top - margin;
  }
}
