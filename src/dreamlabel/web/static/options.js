// The command's options in the page: a field for each, and the way to it from a message that names its flag.

import { element, make, onPress, withData } from "./dom.js";

const FLAG = /((?<![\w-])--[a-z]+(?:-[a-z]+)*)/;

/** For each kind of option, the value of what is typed or chosen. */
const KINDS = {
  flag: { read: (text) => text === "true" },
  number: { type: "number", read: Number },
  text: { read: (text) => text },
  list: { read: (text) => text.split(",").map((part) => part.trim()) },
};

function controlFor({ name, kind, examples }) {
  if (kind === "flag") {
    const choices = Object.entries({ "": "as found", true: "yes", false: "no" });
    return [make("select", {}, ...choices.map(([value, text]) => new Option(text, value)))];
  }
  const input = make("input", {
    type: KINDS[kind].type ?? "text",
    placeholder: "as found",
    autocomplete: "off",
  });
  input.setAttribute("list", `examples-${name}`);
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault(); // or it would send the form around the field
    input.blur();
    input.focus();
  });
  return [input, make("datalist", { id: `examples-${name}` }, ...examples.map((it) => new Option(it)))];
}

/** A field for an option as the server describes it. `changed` gets its value, or undefined for none. */
export function optionField(option, changed) {
  const { name, kind, help } = option;
  const [flag, [control, ...more]] = [name.replaceAll("_", "-"), controlFor(option)];
  withData(control, { flags: `--${flag} --no-${flag}` });
  control.addEventListener("change", () =>
    changed(control.value ? KINDS[kind].read(control.value) : undefined),
  );
  const title = element("span", "flag", `--${flag}`);
  const show = (value) => {
    control.value = [value ?? ""].flat().join(", ");
  };
  return {
    name,
    show,
    field: element("label", "field", title, control, ...more, element("span", "note", help)),
  };
}

/** Of the controls that say `data-flags`, the first that is not hidden. */
const controlOf = (flag) =>
  [...document.querySelectorAll(`[data-flags~="${flag}"]`)].find((it) => !it.closest("[hidden]"));

function goTo(flag) {
  const control = controlOf(flag);
  if (!control) return;
  const folded = control.closest("details");
  if (folded) folded.open = true;
  control.scrollIntoView({ block: "center" });
  (control.querySelector("select, input") ?? control).focus();
}

/** A message in which each flag that has a control in the page leads to it. */
export const withFlags = (message) =>
  message.split(FLAG).map((part, index) => {
    if (index % 2 === 0 || !controlOf(part)) return part;
    return onPress(make("button", { type: "button", className: "flag" }, part), () => goTo(part));
  });
