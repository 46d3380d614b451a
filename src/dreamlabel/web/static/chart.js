// A line chart's frame, and the shapes that go in it. Points are [x, y] in the data's own units.

const HEIGHT = 220;
const MARGIN = { left: 44, right: 16, top: 10, bottom: 38 };

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** Whole round numbers from `low` to `high`, no more than `most` steps apart in all. */
function ticks(low, high, most) {
  const power = 10 ** Math.floor(Math.log10(Math.max((high - low) / most, 1)));
  const step = [1, 2, 5, 10].map((times) => times * power).find((size) => (high - low) / size <= most);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
}

/** Each axis is `{low, high, tick}`, where `tick` writes a number. `across` also has a `title`. */
export function chart(width, across, up) {
  const [right, bottom] = [width - MARGIN.right, HEIGHT - MARGIN.bottom];
  const x = (value) =>
    MARGIN.left + ((value - across.low) / (across.high - across.low)) * (right - MARGIN.left);
  const y = (value) =>
    bottom - ((Math.max(value, up.low) - up.low) / (up.high - up.low)) * (bottom - MARGIN.top);
  const through = (points) => points.map(([left, height]) => `${x(left)},${y(height)}`).join(" ");
  const line = (kind, points) => shape("polyline", { class: kind, points: through(points) });
  const rule = (kind, height) =>
    line(kind, [
      [across.low, height],
      [across.high, height],
    ]);
  const text = (left, top, anchor, words) => shape("text", { x: left, y: top, "text-anchor": anchor }, words);
  const frame = [
    ...ticks(up.low, up.high, 5).flatMap((tick) => [
      rule("grid", tick),
      text(MARGIN.left - 6, y(tick) + 4, "end", up.tick(tick)),
    ]),
    ...ticks(across.low, across.high, width < 420 ? 4 : 8).map((tick) =>
      text(x(tick), bottom + 16, "middle", across.tick(tick)),
    ),
    text((MARGIN.left + right) / 2, HEIGHT - 4, "middle", across.title),
  ];
  return {
    line,
    rule,
    band: (upper, lower) =>
      shape("polygon", { class: "band", points: through([...upper, ...lower.toReversed()]) }),
    dot: ([left, height]) => shape("circle", { cx: x(left), cy: y(height), r: 4 }),
    /** Just below a point, and inside the frame. */
    note: ([left, height], anchor, words) =>
      text(x(left) + (anchor === "start" ? 4 : 0), Math.min(y(height) + 16, bottom - 4), anchor, words),
    /** `summary` is read out in its place. */
    drawn: (summary, parts) =>
      shape(
        "svg",
        { class: "chart", viewBox: `0 0 ${width} ${HEIGHT}`, role: "img", "aria-label": summary },
        ...frame,
        ...parts,
      ),
  };
}

export const widthOf = (target) => Math.max(target.clientWidth, 260);

export const percentTick = (tick) => `${tick}%`;
