// The one place that turns the server's offsets (code points into the item) into JavaScript strings.

export class Excerpt {
  #points;

  constructor(card) {
    // Browsers draw nothing for a lone carriage return. A line feed has the same length.
    this.#points = Array.from(card.text.replace(/\r(?!\n)/g, "\n"));
    this.start = card.offset;
    this.end = card.offset + this.#points.length;
  }

  slice(start = this.start, end = this.end) {
    return this.#points.slice(start - this.start, end - this.start).join("");
  }
}
