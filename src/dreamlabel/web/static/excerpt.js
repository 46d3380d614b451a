// The one place that turns the server's offsets (code points into the item) into JavaScript strings.

export class Excerpt {
  #points;

  /** From a card, or an entry of a list. */
  constructor({ text, offset }) {
    // Browsers draw nothing for a lone carriage return. A line feed has the same length.
    this.#points = Array.from(text.replace(/\r(?!\n)/g, "\n"));
    this.start = offset;
    this.end = offset + this.#points.length;
    // Japanese shares characters with Chinese, and a browser draws them its way only when told.
    this.language = /[\p{Script=Hiragana}\p{Script=Katakana}]/u.test(text) ? "ja" : "";
  }

  slice(start = this.start, end = this.end) {
    return this.#points.slice(start - this.start, end - this.start).join("");
  }

  /** Give an element the direction and the language of this text. */
  adopt(target) {
    return Object.assign(target, { dir: "auto", lang: this.language });
  }
}
