// Choosing or dropping files or a folder, and sending them to the server.

import { faultOf, post } from "./api.js";
import { button, element, isolated, make } from "./dom.js";
import { Meter } from "./jobs.js";
import { counted, number } from "./wording.js";

const AT_ONCE = 4;

const inMegabytes = (bytes) => number(Math.round(bytes / 1e5) / 10);

const inWords = (bytes) =>
  bytes < 1e6 ? `${number(Math.ceil(bytes / 1e3))} kB` : `${inMegabytes(bytes)} MB`;

/** `{name, file}` for a dropped file, or for all within a dropped folder. */
async function filesIn(entry) {
  if (entry.isFile) {
    const file = await new Promise((...settle) => entry.file(...settle));
    return [{ name: entry.fullPath.slice(1), file }];
  }
  const [reader, found] = [entry.createReader(), []];
  for (;;) {
    const batch = await new Promise((...settle) => reader.readEntries(...settle));
    if (batch.length === 0) return found.flat();
    found.push(...(await Promise.all(batch.map(filesIn))));
  }
}

function dropped({ items }) {
  const each = [...items]
    .filter(({ kind }) => kind === "file")
    .map((item) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      return entry ? filesIn(entry) : [{ name: file.name, file }];
    });
  return Promise.all(each).then((found) => found.flat());
}

/** Unlike `fetch`, this tells how much has gone. It resolves as a call of `api.js` does. */
function put(id, { name, file }, signal, onSent) {
  return new Promise((resolve) => {
    const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    const abort = () => request.abort();
    signal.addEventListener("abort", abort);
    request.upload.addEventListener("progress", ({ loaded }) => onSent(loaded));
    request.addEventListener("loadend", () => {
      signal.removeEventListener("abort", abort);
      resolve(request.status === 200 ? { body: request.response } : request.response);
    });
    request.open("PUT", `api/uploads/${id}?${new URLSearchParams({ name })}`);
    request.send(file);
  });
}

const discard = (id) => navigator.sendBeacon(`api/uploads/${id}/discard`);

export class FileChooser {
  /** `{id, names}` once it is all on the server. The names are those of the files or folders chosen. */
  upload = null;
  /** While a job reads the upload, it stays as it is. */
  #isLent = false;
  #zone;
  #chosen = element("div", "chosen");
  #meter;
  #changed;

  /** `changed` is called when `upload` has come or gone. */
  constructor(place, changed) {
    this.#changed = changed;
    const choosers = [this.#chooser("Choose a file", { multiple: true })];
    choosers.push(this.#chooser("Choose a folder", { webkitdirectory: true }));
    const kinds = "A workbook, CSV, JSON, one text per line, or a folder with a text in each file.";
    this.#zone = element(
      "div",
      "drop",
      element("b", "", "Drop a file or a folder here"),
      element("span", "", ...choosers.flat()),
      element("span", "note", kinds),
    );
    this.#chosen.hidden = true;
    place.append(this.#zone, this.#chosen);
    this.#meter = new Meter(place);
    this.#takeDrops(place);
    window.addEventListener("pagehide", () => this.#isLent || this.clear());
  }

  /** Run a job that uses the upload up if it succeeds. Resolves to its report. */
  async lend(job) {
    this.#isLent = this.#chosen.inert = true;
    const report = await job(this.upload.id);
    this.#isLent = this.#chosen.inert = false;
    if (report?.state === "done") this.clear();
    return report;
  }

  clear() {
    if (this.upload) discard(this.upload.id);
    this.upload = null;
    [this.#zone.hidden, this.#chosen.hidden] = [false, true];
    this.#changed();
  }

  #chooser(text, kind) {
    const input = make("input", { type: "file", hidden: true, ...kind });
    input.addEventListener("change", () => {
      const files = [...input.files].map((file) => ({ name: file.webkitRelativePath || file.name, file }));
      input.value = "";
      this.#send(files);
    });
    return [
      input,
      Object.assign(
        button(text, () => input.click()),
        { className: "outlined" },
      ),
    ];
  }

  /** A drop beside the zone counts too: the browser would leave the page to show the file. */
  #takeDrops(place) {
    const isMeant = (event) => place.checkVisibility() && event.dataTransfer.types.includes("Files");
    document.addEventListener("dragover", (event) => {
      if (!isMeant(event)) return;
      event.preventDefault();
      this.#zone.classList.add("aimed-at");
    });
    document.addEventListener("dragleave", () => this.#zone.classList.remove("aimed-at"));
    document.addEventListener("drop", (event) => {
      if (!isMeant(event)) return;
      event.preventDefault();
      this.#zone.classList.remove("aimed-at");
      dropped(event.dataTransfer).then(
        (files) => this.#send(files),
        (error) => this.#meter.fail(`the browser could not read that: ${error.message}`),
      );
    });
  }

  async #send(files) {
    if (this.#meter.isBusy || this.#isLent) return;
    this.clear();
    if (files.length === 0) return this.#meter.fail("there is no file in that folder.");
    const stopping = new AbortController();
    this.#meter.begin(() => stopping.abort(null));
    const { name, file } = files.reduce((most, each) => (each.file.size > most.file.size ? each : most));
    const total = files.reduce((sum, each) => sum + each.file.size, 0);
    const reply = await post("uploads", { count: files.length, name, size: file.size });
    if (!reply?.body) return this.#meter.fail(faultOf(reply));
    const { id } = reply.body;
    await this.#transfer(id, files, total, stopping);
    if (stopping.signal.aborted) {
      discard(id);
      return stopping.signal.reason ? this.#meter.fail(stopping.signal.reason) : this.#meter.end();
    }
    this.#meter.end();
    this.upload = { id, names: [...new Set(files.map(({ name }) => name.split("/")[0]))].sort() };
    const size = `${files.length > 1 ? `${counted(files.length, "file")}, ` : ""}${inWords(total)}`;
    const title = element("b", "", isolated(this.upload.names.join(", ")));
    const another = button("Choose another", () => this.clear());
    this.#chosen.replaceChildren(title, element("span", "note", size), another);
    [this.#zone.hidden, this.#chosen.hidden] = [true, false];
    this.#changed();
  }

  /** A fault aborts `stopping`, with its message as the reason. */
  async #transfer(id, files, total, stopping) {
    const waiting = files.values();
    let sent = 0;
    const sendSome = async () => {
      for (const each of waiting) {
        if (stopping.signal.aborted) return;
        let own = 0;
        const reply = await put(id, each, stopping.signal, (bytes) => {
          [sent, own] = [sent + bytes - own, bytes];
          this.#meter.show(`Uploading: ${inWords(sent)} of ${inWords(total)}`, sent / total);
        });
        if (!reply?.body) stopping.abort(reply?.error ?? `${each.name} could not be sent. Try again.`);
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, sendSome));
  }
}
