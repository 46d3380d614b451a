// Building the page. Strings always become text nodes, never markup.

const HUES = [255, 155, 60, 340, 200, 300, 25, 110, 228];

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

export function withData(target, data) {
  Object.assign(target.dataset, data);
  return target;
}

/** Give an element the colour of the label at this place in the list. */
export function tinted(target, index) {
  target.style.setProperty("--hue", HUES[index % HUES.length] + 13 * Math.floor(index / HUES.length));
  return target;
}

/** Show text, or hide the element if there is none. Unchanged text is left alone, for screen readers. */
export function say(target, text) {
  target.hidden = !text;
  if (text && target.textContent !== text) target.textContent = text;
}

/** The second click of a double click is dropped: it would land on the following question. */
export function onPress(button, action) {
  button.addEventListener("click", (event) => event.detail > 1 || action());
  // A clicked button must not keep the focus, or Enter would press it again.
  button.addEventListener("mousedown", (event) => event.preventDefault());
  return button;
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const sentence = (text) => text[0].toUpperCase() + text.slice(1) + (/[.?!]$/.test(text) ? "" : ".");
