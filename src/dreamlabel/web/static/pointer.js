// Selecting with a mouse or a finger. Within the word where a drag began it takes characters, and beyond it words.

import { nearestOffset, nearestPiece } from "./geometry.js";
import { overlap } from "./ranges.js";

/** In pixels: a shorter move is a click, and a slip is no wish to cut a word or to change a mark. */
const [CLICK, SLIP] = [6, 16];

const pointOf = (event) => ({ x: event.clientX, y: event.clientY });

/** Follow one press. It is captured by `holder`, since the text is drawn afresh on the way. */
function follow(holder, down, { move, end, cancel }) {
  const gesture = new AbortController();
  const on = (type, listener) =>
    holder.addEventListener(type, (event) => event.pointerId === down.pointerId && listener(event), {
      signal: gesture.signal,
    });
  holder.setPointerCapture(down.pointerId);
  on("pointermove", (event) =>
    move(event, Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY)),
  );
  on("pointerup", end);
  // The finger was scrolling.
  on("pointercancel", cancel);
  on("lostpointercapture", (event) => event.target === holder && gesture.abort());
}

/** A press on the text. The editor hears of its end by `pointed(isDrag)`. */
export function trackSelection(editor, down) {
  if (down.button !== 0 || !down.isPrimary) return;
  const before = [editor.anchor, editor.head];
  const pieceAt = (event) => nearestPiece(editor.pieces, pointOf(event));
  const unitAt = (event) => editor.unitOf(pieceAt(event).range);
  const offsetAt = (event) =>
    nearestOffset(editor.pieces, editor.excerpt, pieceAt(event).word, pointOf(event));
  const [first, { word }] = [unitAt(down), pieceAt(down)];
  const extended = down.shiftKey ? editor.anchor : null;
  const mark = editor.markAt(first);
  const from = editor.cutsWords && down.pointerType !== "touch" ? offsetAt(down) : null;
  const isOnWord = down.target.closest("[data-start]") !== null;
  let isDrag = extended !== null;
  const rest = () => editor.select(isOnWord ? first : null);
  if (isDrag) editor.select(extended, first);
  else rest();

  function move(event, way) {
    const here = unitAt(event);
    const isInWord = overlap(here, word);
    if (extended) return editor.select(extended, here);
    isDrag = way > (isInWord || (mark && overlap(here, mark)) ? SLIP : CLICK);
    const to = isDrag && from !== null && (isInWord || event.altKey) ? offsetAt(event) : from;
    // A finger that wanders over one word has only tapped it.
    if (to === from && overlap(here, first)) isDrag = false;
    if (!isDrag) rest();
    else if (to === from) editor.select(first, here);
    else editor.select([Math.min(from, to), Math.max(from, to)]);
  }

  follow(editor.text, down, {
    move,
    end: () => editor.selection && editor.pointed(isDrag),
    cancel: () => editor.select(...before),
  });
}

/** A press on the grip at one `side` of a mark, 0 or 1, whose edge is at the point `edge`. */
export function trackGrip(editor, down, mark, side, edge, resize) {
  if (down.button !== 0 || !down.isPrimary) return;
  down.preventDefault();
  const own = editor.words.find((word) => overlap(word, [mark[side] - side, mark[side] + 1 - side]));
  let range = mark.slice(0, 2);

  function move(event) {
    const point = { x: edge.x + event.clientX - down.clientX, y: edge.y + event.clientY - down.clientY };
    const { word } = nearestPiece(editor.pieces, point);
    const offset = word === own ? nearestOffset(editor.pieces, editor.excerpt, word, point) : word[side];
    const moved = range.with(side, offset);
    if (moved[0] >= moved[1]) return;
    range = moved;
    editor.select(range);
  }

  follow(editor.element, down, {
    move,
    end: () => resize(range),
    cancel: () => editor.select(mark.slice(0, 2)),
  });
}
