// Long work on the server: starting it, showing its progress, cancelling it, and telling what came of it.

import { faultOf, get, mayPass, post } from "./api.js";
import { button, element, make, say } from "./dom.js";
import { withFlags } from "./options.js";
import { number, sentence } from "./wording.js";

const POLL_MS = 250;
/** Any higher status, from the store or a proxy, may pass. */

const pause = () => new Promise((resolve) => setTimeout(resolve, POLL_MS));

const stepInWords = ({ stage, done, total }) =>
  total ? `${stage}: ${number(done)} of ${number(total)}` : done ? `${stage}: ${number(done)}` : `${stage}…`;

export const linkTo = (route, name) => make("a", { href: `api/${route}`, download: name }, name);

export const notesOf = (notes) =>
  element("ul", "note remarks", ...notes.map((it) => element("li", "", ...withFlags(it))));

/** A place in the page for one piece of work at a time. */
export class Meter {
  #text = element("span", "note");
  #bar = make("progress", { ariaLabel: "Progress" });
  #stop = null;
  #line = element(
    "div",
    "meter",
    this.#bar,
    this.#text,
    button("Cancel", () => this.cancel()),
  );
  #outcome = make("div", { className: "outcome", role: "status" });

  constructor(place) {
    this.#line.hidden = true;
    place.append(this.#line, this.#outcome);
  }

  get isBusy() {
    return this.#stop !== null;
  }

  /** `stop` is what Cancel does. */
  begin(stop) {
    this.#stop = stop;
    this.#outcome.replaceChildren();
    this.#line.hidden = false;
    this.show("Starting…");
  }

  /** Without a `share`, the bar only shows that something goes on. */
  show(text, share) {
    say(this.#text, text);
    if (Number.isFinite(share)) this.#bar.value = share;
    else this.#bar.removeAttribute("value");
  }

  cancel() {
    this.#stop?.();
  }

  end(...outcome) {
    this.#stop = null;
    this.#line.hidden = true;
    this.#outcome.replaceChildren(...outcome);
  }

  /** A message may begin with a file's name, so its letter case stays. */
  fail(why) {
    this.end(element("p", "banner", element("b", "", "Not done: "), ...withFlags(why)));
  }
}

/** Follows jobs to their end. Of one that succeeds, `describe(report)` gives what to show. */
export class JobMeter extends Meter {
  #describe;
  #turn = 0;
  #followed = null;

  constructor(place, describe = () => []) {
    super(place);
    this.#describe = describe;
  }

  /** Resolves to the last report, or to null if another job has taken its place. */
  start(route, body) {
    return this.#follow(post(route, body));
  }

  /** Take up the latest job of a kind, which another visit may have begun. */
  resume(reports, kind) {
    const latest = reports.findLast((report) => report.kind === kind);
    return latest && latest.id !== this.#followed && !this.isBusy ? this.#follow({ body: latest }) : null;
  }

  /** Cancel the job, and say no more of it. */
  drop() {
    this.cancel();
    this.#turn += 1;
    this.end();
  }

  async #follow(starting) {
    const turn = ++this.#turn;
    let isCancelled = false;
    this.begin(async () => {
      isCancelled = true;
      const id = (await starting)?.body?.id;
      if (id) await post(`jobs/${id}/cancel`);
    });
    const first = await starting;
    let report = first?.body ?? { state: "failed", error: faultOf(first) };
    this.#followed = report.id ?? this.#followed;
    for (let isAway = false; report.state === "running" && turn === this.#turn; ) {
      const doing = isCancelled ? "Cancelling…" : stepInWords(report.step);
      this.show(isAway ? sentence(faultOf(null)) : doing, report.step.done / report.step.total);
      await pause();
      const reply = await get(`jobs/${report.id}`);
      isAway = mayPass(reply);
      if (!isAway) report = reply.body ?? { state: "failed", error: reply.error };
    }
    if (turn !== this.#turn) return null;
    if (report.state === "failed") this.fail(report.error);
    else if (report.state === "done") this.end(...this.#describe(report));
    else this.end(element("p", "note", "Cancelled. Nothing was changed."));
    return report;
  }
}
