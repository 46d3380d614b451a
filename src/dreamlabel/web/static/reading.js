// How an uploaded file is read: the part of each column, the other options, and its first rows as they come out.

import { element, isolated, make, offer, table, tinted, whenChanged } from "./dom.js";
import { Excerpt } from "./excerpt.js";
import { JobMeter, notesOf } from "./jobs.js";

const LONGEST_SHOWN = 240;
const ROLES = { "": "Keep", text: "Text", label: "Label", id: "ID", show: "Show on the card" };
const FORMATS =
  "csv tsv jsonl json text conll conllu prefixed label-studio doccano prodigy brat spacy parquet".split(" ");
const ENCODINGS = "utf-8 utf-16 cp1252 cp1250 cp1251 cp1256 shift_jis gb18030 big5 euc-kr".split(" ");
const SEPARATORS = [
  [",", "comma"],
  [";", "semicolon"],
  ["\t", "tab"],
  ["|", "bar"],
];

const either = (yes, no) => [
  [true, yes],
  [false, no],
];

const asIs = (names) => names.map((name) => [name, name]);

/** Each has the flag by which a message names it. A change of one that `isLayout` may bring other columns. */
const OPTIONS = [
  {
    name: "header",
    title: "First row",
    flag: "--header",
    choices: either("names the columns", "is data"),
    isLayout: true,
  },
  { name: "format", title: "Format", flag: "--format", suggestions: asIs(FORMATS), isLayout: true },
  { name: "encoding", title: "Encoding", flag: "--encoding", suggestions: asIs(ENCODINGS), isLayout: true },
  { name: "separator", title: "Between columns", flag: "--separator", choices: SEPARATORS, isLayout: true },
  {
    name: "label_separator",
    title: "Between labels",
    flag: "--label-separator",
    suggestions: asIs([..."#;,|", "none"]),
  },
  {
    name: "inclusive_ends",
    title: "An entity's end",
    flag: "--inclusive-ends",
    choices: either("is its last character", "is the one after it"),
  },
];

function fieldFor({ name, choices, suggestions }) {
  const options = (pairs) => pairs.map(([value, text]) => new Option(text, value));
  if (choices) return [make("select", { name }, new Option("as found", ""), ...options(choices))];
  const list = make("datalist", { id: `suggested-${name}` }, ...options(suggestions));
  const input = make("input", { name, placeholder: "as found", autocomplete: "off" });
  input.setAttribute("list", list.id);
  return [input, list];
}

/** The beginning of a text, with its entities or tags marked. */
export function markedText(text, value, labels, longest = Number.POSITIVE_INFINITY) {
  const excerpt = new Excerpt({ text: text.slice(0, 2 * longest), offset: 0 });
  const [line, end] = [excerpt.adopt(element("span", "marked")), Math.min(excerpt.end, longest)];
  let position = 0;
  for (const [start, stop, label] of [value].flat().filter((span) => Array.isArray(span) && span[1] <= end)) {
    const mark = element("mark", "", excerpt.slice(start, stop), element("bdi", "small", label));
    line.append(excerpt.slice(position, start), tinted(mark, labels.indexOf(label)));
    position = stop;
  }
  line.append(excerpt.slice(position, end), excerpt.slice(0, end).length < text.length ? " …" : "");
  return line;
}

/** The labels of a whole text. */
export const labelChips = (value, labels) =>
  [value]
    .flat()
    .filter((label) => typeof label === "string")
    .map((label) => tinted(element("bdi", "chip", label), labels.indexOf(label)));

function rowsTable({ rows, labels }, shown) {
  const hasIds = rows.some(({ id }) => id !== null);
  const hasLabels = rows.some(({ value }) => labelChips(value, labels).length);
  const cells = ({ id, text, value, columns }) => [
    markedText(text, value, labels, LONGEST_SHOWN),
    ...(hasLabels ? [element("span", "chips", ...labelChips(value, labels))] : []),
    ...(hasIds ? [isolated(id ?? "")] : []),
    ...shown.map((name) => isolated(String(columns[name] ?? "").slice(0, LONGEST_SHOWN))),
  ];
  const headings = ["Text", ...(hasLabels ? ["Label"] : []), ...(hasIds ? ["ID"] : []), ...shown];
  return table(headings, rows.map(cells));
}

export class ReadingForm {
  /** The columns to show on the card. */
  shown = [];
  /** Of the latest preview. */
  #facts = null;
  /** The columns that the person has picked, by their part. For the other parts the reader picks. */
  #picked = {};
  #upload = null;
  #sheet = make("select", { name: "sheet" }, new Option("as found", ""));
  #sheetField = element("label", "field", "Sheet", this.#sheet);
  #roles = element("div", "fields");
  #fields = new Map(OPTIONS.map((option) => [option, fieldFor(option)]));
  #more = element("details", "", element("summary", "", "Other ways to read it"));
  #rows = make("div", { className: "preview", role: "region", ariaLabel: "First rows", tabIndex: 0 });
  #notes = element("div", "");
  #meter;

  /** `context()` is sent with each request for a preview, and `previewed(facts)` is told of each reply. */
  constructor(place, { canShow = false, context = () => ({}), previewed = () => {} }) {
    Object.assign(this, { canShow, context, previewed });
    const labelled = [...this.#fields].map(([{ title, flag }, field]) =>
      element("label", "field", element("span", "", `${title} `, element("span", "flag", flag)), ...field),
    );
    this.#more.append(element("div", "fields", ...labelled));
    this.#more.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || !event.target.matches("input")) return;
      event.preventDefault(); // or it would send the form around this one
      event.target.blur();
      event.target.focus();
    });
    /** What the preview says. */
    this.result = element("div", "stack");
    this.#meter = new JobMeter(this.result);
    this.result.append(this.#rows, this.#notes);
    place.classList.add("stack");
    place.append(element("div", "fields", this.#sheetField), this.#roles, this.#more, this.result);
    const reread = (isLayout) => () => {
      if (isLayout) [this.#picked, this.shown] = [{}, []];
      this.preview();
    };
    this.#sheet.addEventListener("change", reread(true));
    for (const [{ isLayout }, [field]] of this.#fields) field.addEventListener("change", reread(isLayout));
  }

  /** The options that the server reads the file with. */
  get options() {
    const { text, label, id } = this.#picked;
    const given = [...this.#fields].map(([{ name, choices }, [{ value }]]) => [
      name,
      choices?.find(([own]) => String(own) === value)?.[0] ?? value.trim(),
    ]);
    return {
      ...Object.fromEntries([...given, ["sheet", this.#sheet.value]].filter(([, value]) => value !== "")),
      ...(text && { text }),
      ...(label && { label: label.length > 1 ? label : (label[0] ?? "none") }),
      ...(id && { id: id[0] ?? "none" }),
    };
  }

  /** Begin afresh with an upload, or with none. */
  read(upload) {
    [this.#upload, this.#picked, this.shown, this.#more.open] = [upload, {}, [], false];
    for (const [field] of [...this.#fields.values(), [this.#sheet]]) field.value = "";
    this.#draw({ columns: [], sheets: [], rows: [] }, []);
    this.preview();
  }

  async preview() {
    this.#meter.drop();
    if (!this.#upload) return;
    this.#rows.ariaBusy = true;
    const report = await this.#meter.start("preview", {
      upload: this.#upload.id,
      reading: this.options,
      ...this.context(),
    });
    if (!report) return;
    const { names } = this.#upload;
    const others = names.length > 1 ? [`This is ${names[0]}. The others are read in the same way.`] : [];
    this.#draw(report.facts ?? { ...this.#facts, rows: [] }, [...others, ...(report.notes ?? [])]);
    this.#more.open ||= Boolean(report.error) && OPTIONS.some(({ flag }) => report.error.includes(flag));
    if (report.facts) this.previewed(report.facts);
  }

  #columnsOf(role) {
    if (role === "show") return this.shown;
    return this.#picked[role] ?? [this.#facts[role] ?? []].flat();
  }

  #roleOf(column) {
    const isPicked = (role) => this.#picked[role]?.includes(column);
    const roles = ["text", "label", "id", "show"];
    return roles.find(isPicked) ?? roles.find((role) => this.#columnsOf(role).includes(column)) ?? "";
  }

  #assign(column, role) {
    const roles = new Map(this.#facts.columns.map((name) => [name, this.#roleOf(name)]));
    const changed = [roles.get(column), role];
    for (const [name, own] of roles) if (own === "id" && role === "id") roles.set(name, "");
    roles.set(column, role);
    const having = (wanted) => [...roles.keys()].filter((name) => roles.get(name) === wanted);
    this.shown = having("show");
    const reread = changed.filter((own) => own && own !== "show");
    for (const own of reread) this.#picked[own] = having(own);
    if (reread.length) this.preview();
    else this.#drawRows();
  }

  #offerColumns = whenChanged((columns) => {
    const roles = Object.entries(ROLES).filter(([role]) => this.canShow || role !== "show");
    const fields = columns.map((column) => {
      const select = make("select", { ariaLabel: `Column ${column}` });
      select.append(...roles.map(([role, text]) => new Option(text, role)));
      select.addEventListener("change", () => this.#assign(column, select.value));
      return element("label", "field", make("bdi", { title: column }, column), select);
    });
    this.#roles.replaceChildren(...fields);
  });

  #offerSheets = whenChanged((sheets) => offer(this.#sheet, sheets));

  #draw(facts, notes) {
    this.#facts = facts;
    this.#offerSheets(facts.sheets);
    this.#sheetField.parentNode.hidden = facts.sheets.length < 2;
    this.#offerColumns(facts.columns);
    this.#roles.hidden = facts.columns.length === 0;
    for (const [index, select] of this.#roles.querySelectorAll("select").entries())
      select.value = this.#roleOf(facts.columns[index]);
    this.#drawRows();
    this.#notes.replaceChildren(notesOf(notes));
  }

  #drawRows() {
    Object.assign(this.#rows, { hidden: this.#facts.rows.length === 0, ariaBusy: false });
    this.#rows.replaceChildren(rowsTable(this.#facts, this.shown));
  }
}
