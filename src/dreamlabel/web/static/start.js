// The start page: the projects of a folder, the samples, and the way into either.

import { faultOf, get, post } from "./api.js";
import { button, byId, element, isolated, onPress, say, whenChanged } from "./dom.js";
import { JobMeter } from "./jobs.js";
import { offerNewProject } from "./new-project.js";
import { switchTheme } from "./theme.js";
import { markWayBack } from "./way-back.js";
import { counted, moment, number, sentence } from "./wording.js";

const POLL_MS = 5000;
const TASKS = { classify: "One label", multilabel: "Several labels", spans: "Entities", tags: "Tags" };

const sampleMeter = new JobMeter(byId("sample-job"));
let names = [];
let isAway = false;

const warn = (message) => say(byId("message"), message);

async function enter(name) {
  const reply = await post("open", { name });
  if (reply?.body) {
    markWayBack();
    location.assign(`../${reply.body.secret}/`);
  } else {
    warn(`Not opened: ${faultOf(reply)}`);
    byId("message").scrollIntoView();
  }
}

async function trySample({ task, project }) {
  if (sampleMeter.isBusy) return;
  if (names.includes(project) || (await sampleMeter.start("create-sample", { task })).state === "done")
    await enter(project);
}

function row({ name, task, items, answered, time, note }) {
  const facts = note ? [note] : [TASKS[task], `${number(answered)} of ${counted(items, "item")} answered`];
  const about = element("span", "notes", ...[...facts, moment(time)].map(isolated));
  return element(
    "li",
    "",
    onPress(element("button", "entry", element("b", "", isolated(name)), about), () => enter(name)),
  );
}

const drawProjects = whenChanged((projects) => byId("projects").replaceChildren(...projects.map(row)));

const drawSamples = whenChanged((samples) =>
  byId("samples").append(...samples.map((sample) => button(sample.about, () => trySample(sample)))),
);

function layOut() {
  byId("existing").hidden = names.length === 0 || form.hasFile();
  byId("sampling").hidden = form.hasFile();
}

async function list() {
  const reply = await get("projects");
  if (isAway || !reply?.body) warn(!reply?.body && sentence(faultOf(reply)));
  isAway = !reply?.body;
  if (isAway) return;
  const { folder, projects, samples } = reply.body;
  names = projects.map(({ name }) => name);
  drawProjects(projects);
  drawSamples(samples);
  say(byId("place"), `It is kept as a folder in ${folder}.`);
  layOut();
}

async function poll() {
  if (!document.hidden) await list();
  setTimeout(poll, POLL_MS);
}

const form = offerNewProject({ taken: () => names, changed: layOut, enter });
onPress(byId("switch-theme"), switchTheme);
document.addEventListener("visibilitychange", () => document.hidden || list());
poll();
