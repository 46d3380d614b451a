// What floats around the marks: a caption above each, and a grip under each end of the selected one.

import { element, isolated, make, onPress } from "./dom.js";
import { runsRightToLeft } from "./geometry.js";
import { tint } from "./values.js";

export class Captions {
  element = element("div", "captions");
  /** `{span, nodes, caption}` for each drawn mark. A mark that runs through two columns has a node in each. */
  #marks = [];
  #grips = [0, 1].map(() => make("span", { className: "grip", ariaHidden: true, hidden: true }));
  #current;

  /** `grip(event, side, edge)` is called for a press on a grip. */
  constructor({ text, excerpt }, grip) {
    Object.assign(this, { text, excerpt });
    this.element.append(...this.#grips);
    this.#grips.forEach((node, side) => {
      node.addEventListener("pointerdown", (event) => grip(event, side, this.#edge(side)));
    });
    new ResizeObserver(() => this.place()).observe(text);
  }

  clear() {
    for (const { caption } of this.#marks) caption.remove();
    this.#marks = [];
  }

  /** `kind` is span, faint, saved or offered. A caption can `press` its mark, and its cross can `remove` it. */
  add(span, node, { kind, sign, name, press, remove }) {
    const known = this.#marks.find((mark) => mark.span === span);
    if (known) return known.nodes.push(node);
    const label = element(press ? "button" : "span", "", element("span", "sign", sign), isolated(span[2]));
    const caption = tint(element("span", `caption for-${kind}`, label), span[2]);
    if (press)
      Object.assign(onPress(label, press), { ariaLabel: name, title: name, tabIndex: remove ? -1 : 0 });
    if (remove) {
      const cross = element("button", "cross", "×");
      cross.ariaLabel = cross.title = `Remove ${span[2]}: ${this.excerpt.slice(span[0], span[1])}`;
      // A finger that comes down here was aimed at the mark, as likely as not.
      let isFinger = false;
      cross.addEventListener("pointerdown", (event) => {
        isFinger = event.pointerType === "touch";
      });
      caption.append(onPress(cross, () => (isFinger ? press() : remove())));
    }
    this.element.append(caption);
    return this.#marks.push({ span, nodes: [node], caption });
  }

  paint(current) {
    this.#current = this.#marks.find(({ span }) => span === current);
    for (const { span, nodes, caption } of this.#marks) {
      for (const node of [...nodes, caption]) node.classList.toggle("current", span === current);
    }
    this.#placeGrips();
  }

  /** Put each caption where its mark begins, and cut it short where the next one begins. */
  place() {
    if (!this.text.checkVisibility()) return;
    const frame = this.element.getBoundingClientRect();
    const isReversed = this.text.matches(":dir(rtl)");
    const places = this.#marks.map(({ nodes: [node] }) => {
      const { left, right, top, height } = node.getClientRects()[0];
      return { inset: isReversed ? frame.right - right : left - frame.left, top, height };
    });
    this.element.dir = isReversed ? "rtl" : "ltr";
    this.#marks.forEach(({ caption }, index) => {
      const { inset, top, height } = places[index];
      const following = places.filter(
        (place) => Math.abs(place.top - top) < height / 2 && place.inset > inset,
      );
      const limit = Math.min(frame.width, ...following.map((place) => place.inset));
      caption.style.insetInlineStart = `${inset}px`;
      caption.style.top = `${top - frame.top}px`;
      caption.style.setProperty("--room", `${limit - inset}px`);
    });
    this.#placeGrips();
  }

  /** Where the selected mark begins or ends: the middle of that edge, its foot, and whether it is the left one. */
  #edge(side) {
    const { span, nodes } = this.#current;
    const box = [...nodes.at(-side).getClientRects()].at(-side);
    const letters = this.excerpt.slice(span[0], span[1]).match(/\p{L}/gu) ?? [];
    const isLeft = Boolean(side) === runsRightToLeft(letters.at(-side) ?? "");
    return { x: isLeft ? box.left : box.right, y: box.top + box.height / 2, foot: box.bottom, isLeft };
  }

  #placeGrips() {
    const isShown = Boolean(this.#current) && this.text.checkVisibility();
    const frame = isShown && this.element.getBoundingClientRect();
    this.#grips.forEach((grip, side) => {
      grip.hidden = !isShown;
      if (!isShown) return;
      const { x, foot, isLeft } = this.#edge(side);
      tint(grip, this.#current.span[2]).classList.toggle("left", isLeft);
      Object.assign(grip.style, { left: `${x - frame.left}px`, top: `${foot - frame.top}px` });
    });
  }
}
