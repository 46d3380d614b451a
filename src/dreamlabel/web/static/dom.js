// Building the page. Strings always become text nodes, never markup.

const HUES = [255, 155, 60, 340, 200, 300, 25, 110, 228];

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export function withData(target, data) {
  Object.assign(target.dataset, data);
  return target;
}

/** Give an element the colour of the label at this place in the list. */
export function tinted(target, index) {
  const place = Math.max(index, 0); // the history names labels that have gone
  target.style.setProperty("--hue", HUES[place % HUES.length] + 13 * Math.floor(place / HUES.length));
  return target;
}

/** Show text, or hide the element if there is none. Unchanged text is left alone, for screen readers. */
export function say(target, text) {
  target.hidden = !text;
  if (text && target.textContent !== text) target.textContent = text;
}

/** A line that is cut short can still be read in full, by pointing at it. */
export function sayInLine(target, text) {
  say(target, text);
  target.title = text || "";
}

/** The second click of a double click is dropped: it would land on the following question. */
export function onPress(button, action) {
  button.addEventListener("click", (event) => event.detail > 1 || action());
  // A clicked button must not keep the focus, or Enter would press it again.
  button.addEventListener("mousedown", (event) => event.preventDefault());
  return button;
}

export function keyCap(key) {
  return make("kbd", { ariaHidden: true }, key);
}

/** A quiet button, which may show the key that does the same. */
export function button(text, action, key) {
  const made = element("button", "plain", text, ...(key ? [keyCap(key)] : []));
  return onPress(Object.assign(made, { type: "button", ariaKeyShortcuts: key ?? null }), action);
}

/** A user's words, kept from turning the sentence around them if they run right to left. */
export const isolated = (text) => element("bdi", "", text);

/** The first cell of each row heads it. A cell is a node, a string or a list of them. */
export function table(headings, rows) {
  const cell = (tag, content, scope) => make(tag, scope ? { scope } : {}, ...[content].flat());
  const row = ([first, ...rest]) =>
    element("tr", "", cell("th", first, "row"), ...rest.map((it) => cell("td", it)));
  const head = element("tr", "", ...headings.map((heading) => cell("th", heading, "col")));
  return element("table", "", element("thead", "", head), element("tbody", "", ...rows.map(row)));
}

/** Wrap `draw` so that it runs only when its input differs: drawing again would lose focus and scrolling. */
export function whenChanged(draw) {
  let drawn;
  return (...input) => {
    const now = JSON.stringify(input);
    if (now !== drawn) draw(...input);
    drawn = now;
  };
}

/** Keep a select's first `fixed` options and its choice, and offer `names` after them. */
export function offer(select, names, fixed = 1) {
  const chosen = select.value;
  select.replaceChildren(
    ...[...select.options].slice(0, fixed),
    ...names.map((name) => new Option(name, name)),
  );
  if (names.includes(chosen)) select.value = chosen;
}

export function onSubmit(form, action) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}

/** An element with these properties. */
export const make = (tag, properties, ...children) =>
  Object.assign(element(tag, "", ...children), properties);
