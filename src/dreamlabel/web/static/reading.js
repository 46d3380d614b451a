// How an uploaded file is read: the part of each column, the other options, and its first rows as they come out.

import { element, isolated, make, offer, table, whenChanged } from "./dom.js";
import { JobMeter, notesOf } from "./jobs.js";
import { optionField } from "./options.js";
import { labelChips, markedText } from "./samples.js";

const LONGEST_SHOWN = 240;
const ROLES = { "": "Keep", text: "Text", label: "Label", id: "ID", show: "Show on the card" };
/** The roles that are options of reading too. */
const READ_ROLES = ["text", "label", "id"];
const NOTHING_READ = { layout: { sheets: [], columns: [] }, options: [], rows: [] };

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
  /** The options that the person has given. The reader works out the rest. */
  options = {};
  /** The columns to show on the card. */
  shown = [];
  /** Of the latest preview. */
  #facts = NOTHING_READ;
  #upload = null;
  #sheet = make("select", { name: "sheet" }, new Option("as found", ""));
  #sheets = element("div", "fields", element("label", "field", "Sheet", this.#sheet));
  #roles = element("div", "fields");
  #fields = [];
  #more = element("details", "", element("summary", "", "Other ways to read it"), element("div", "fields"));
  #rows = make("div", { className: "preview", role: "region", ariaLabel: "First rows", tabIndex: 0 });
  #notes = element("div", "");
  #meter;

  /** `context()` is sent with each request for a preview, and `previewed(facts)` is told of each reply. */
  constructor(place, { canShow = false, context = () => ({}), previewed = () => {} }) {
    Object.assign(this, { canShow, context, previewed });
    /** What the preview says. */
    this.result = element("div", "stack");
    this.#meter = new JobMeter(this.result);
    this.result.append(this.#rows, this.#notes);
    place.classList.add("stack");
    place.append(this.#sheets, this.#roles, this.result, this.#more);
    this.#sheet.dataset.flags = "--sheet";
    this.#roles.dataset.flags = READ_ROLES.map((role) => `--${role}`).join(" ");
    this.#sheet.addEventListener("change", () => this.#give({ sheet: this.#sheet.value || undefined }));
  }

  /** Begin afresh with an upload, or with none. */
  read(upload) {
    [this.#upload, this.shown, this.options, this.#more.open] = [upload, [], {}, false];
    this.#draw(NOTHING_READ, []);
    this.preview();
  }

  async preview() {
    this.#meter.drop();
    if (!this.#upload) return;
    this.#rows.ariaBusy = true;
    const { id, names } = this.#upload;
    const report = await this.#meter.start("preview", {
      upload: id,
      reading: this.options,
      ...this.context(),
    });
    if (!report) return;
    if (report.facts && this.#forgetGoneColumns(report.facts.layout.columns)) return;
    const others = names.length > 1 ? [`This is ${names[0]}. The others are read in the same way.`] : [];
    this.#draw(report.facts ?? { ...this.#facts, rows: [] }, [...others, ...(report.notes ?? [])]);
    if (report.error) this.#meter.fail(report.error); // again, now that its flags have their fields
    if (report.facts) this.previewed(report.facts);
  }

  /** An option that is undefined is taken back. */
  #give(options) {
    Object.assign(this.options, options);
    this.#showOptions();
    this.preview();
  }

  /** Another sheet or separator brings other columns. Returns whether the file is being read again. */
  #forgetGoneColumns(columns) {
    const isGone = (name) => this.#facts.layout.columns.includes(name) && !columns.includes(name);
    const stale = READ_ROLES.filter((role) => columns.length && [this.options[role]].flat().some(isGone));
    this.shown = this.shown.filter((name) => !isGone(name));
    if (stale.length) this.#give(Object.fromEntries(stale.map((role) => [role, undefined])));
    return stale.length > 0;
  }

  #roleOf(column) {
    const isGiven = (role) => [this.options[role]].flat().includes(column);
    const isFound = (role) => this.#facts.layout[role].includes(column) && !this.#namesColumns(role);
    return (
      READ_ROLES.find(isGiven) ?? READ_ROLES.find(isFound) ?? (this.shown.includes(column) ? "show" : "")
    );
  }

  /** If so, what was given for a role is newer than what the last preview found. */
  #namesColumns(role) {
    return [this.options[role]].flat().some((name) => ["none", ...this.#facts.layout.columns].includes(name));
  }

  #assign(column, role) {
    const roles = new Map(this.#facts.layout.columns.map((name) => [name, this.#roleOf(name)]));
    const reread = READ_ROLES.filter((own) => [roles.get(column), role].includes(own));
    for (const [name, own] of roles) if (own === "id" && role === "id") roles.set(name, "");
    roles.set(column, role);
    const having = (wanted) => [...roles.keys()].filter((name) => roles.get(name) === wanted);
    const { text, label, id } = Object.fromEntries(READ_ROLES.map((own) => [own, having(own)]));
    const given = { text, label: label.length ? label : ["none"], id: id[0] ?? "none" };
    this.shown = having("show");
    if (reread.length) this.#give(Object.fromEntries(reread.map((own) => [own, given[own]])));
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
    this.#roles.hidden = columns.length === 0;
  });

  #offerSheets = whenChanged((sheets) => {
    offer(this.#sheet, sheets);
    this.#sheets.hidden = sheets.length < 2;
  });

  #offerOptions = whenChanged((options) => {
    this.#fields = options.map((option) =>
      optionField(option, (value) => this.#give({ [option.name]: value })),
    );
    this.#more.lastChild.replaceChildren(...this.#fields.map(({ field }) => field));
    this.#more.hidden = options.length === 0;
    this.#showOptions();
  });

  #showOptions() {
    for (const { name, show } of this.#fields) show(this.options[name]);
    this.#sheet.value = this.options.sheet ?? "";
  }

  #draw(facts, notes) {
    const { sheets, columns } = facts.layout;
    this.#facts = facts;
    this.#offerSheets(sheets);
    this.#offerColumns(columns);
    this.#offerOptions(facts.options);
    for (const [index, select] of this.#roles.querySelectorAll("select").entries())
      select.value = this.#roleOf(columns[index]);
    this.#drawRows();
    this.#notes.replaceChildren(notesOf(notes));
  }

  #drawRows() {
    Object.assign(this.#rows, { hidden: this.#facts.rows.length === 0, ariaBusy: false });
    this.#rows.replaceChildren(rowsTable(this.#facts, this.shown));
  }
}
