// From a point on the screen to a place in the text. A piece is `{node, range, word}`, where a gap has no `word`.

import { overlap } from "./ranges.js";

const GRAPHEMES = new Intl.Segmenter();
const RIGHT_TO_LEFT =
  /^(?=\p{L})[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}]/u;

const distance = (point, low, high) => Math.max(low - point, point - high, 0);

/** The closest line counts first. */
const costOf = (box, { x, y }) => 1000 * distance(y, box.top, box.bottom) + distance(x, box.left, box.right);

export const runsRightToLeft = (text) => RIGHT_TO_LEFT.test(text);

/** The ranges of what a reader takes for one character: a letter with its accents, or a joined emoji. */
export function characters(excerpt, [start, end]) {
  let position = start;
  return Array.from(GRAPHEMES.segment(excerpt.slice(start, end)), ({ segment }) => {
    const from = position;
    position += Array.from(segment).length;
    return [from, position];
  });
}

function closest(things, boxesOf, point) {
  let best = { cost: Number.POSITIVE_INFINITY };
  for (const thing of things) {
    for (const box of boxesOf(thing)) {
      const cost = costOf(box, point);
      if (cost < best.cost) best = { cost, thing, box };
    }
  }
  return best;
}

/** The piece of a word that is closest to a point, among the boxes that `accepts` takes. */
export function nearestPiece(pieces, point, accepts = () => true) {
  const words = pieces.filter((piece) => piece.word);
  return closest(words, ({ node }) => [...node.getClientRects()].filter(accepts), point).thing;
}

/** The offset, between two characters of a word or at its edge, that is closest to a point. */
export function nearestOffset(pieces, excerpt, word, point) {
  const boxesOf = (character) => {
    const piece = pieces.find(({ range }) => overlap(range, character));
    if (!piece) return [];
    const [from, to] = piece.range;
    const units = (offset) => excerpt.slice(from, Math.max(from, Math.min(offset, to))).length;
    const range = new Range();
    range.setStart(piece.node.firstChild, units(character[0]));
    range.setEnd(piece.node.firstChild, units(character[1]));
    return range.getClientRects();
  };
  const { thing, box } = closest(characters(excerpt, word), boxesOf, point);
  if (!thing) return word[0];
  const isRight = point.x > box.left + box.width / 2;
  return thing[isRight === runsRightToLeft(excerpt.slice(...thing)) ? 0 : 1];
}
