// The owner's part of the team's view: adding and removing colleagues, and their links.

import { faultOf, post } from "./api.js";
import { confirmed } from "./dialog.js";
import { button, byId, element, isolated, make, onSubmit, say, whenChanged } from "./dom.js";
import { latestOnly } from "./session.js";
import { sentence } from "./wording.js";

const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;

const form = byId("colleague-form");
const loadLinks = latestOnly();

const report = (outcome) => say(byId("colleague-outcome"), sentence(outcome));

async function change(route, name, outcome) {
  const reply = await post(route, { name });
  if (reply?.body) await showLinks();
  report(reply?.body ? outcome : faultOf(reply));
  return Boolean(reply?.body);
}

/** `navigator.clipboard` is missing over plain http, which is how a team is often served. */
function copy(field, name) {
  field.select();
  report(
    document.execCommand("copy") ? `Copied the link for ${name}.` : "The link is selected. Copy it now.",
  );
}

async function renew(name) {
  const effect = "The old link stops working at once.";
  if (await confirmed(["A new link for ", isolated(name), "?"], effect, "Replace it"))
    await change("renew-link", name, `There is a new link for ${name}.`);
}

async function remove(name) {
  const effect = "Their link stops working at once. Their answers stand.";
  if (await confirmed(["Remove ", isolated(name), "?"], effect, "Remove"))
    await change("remove-colleague", name, `Removed ${name}. Their answers stand.`);
}

function row([name, secret]) {
  const value = new URL(`../${secret}/`, location.href).href;
  const field = make("input", { value, readOnly: true, ariaLabel: `Link for ${name}` });
  const command = (verb, action) => Object.assign(button(verb, action), { ariaLabel: `${verb} for ${name}` });
  const commands = [
    command("Copy link", () => copy(field, name)),
    command("New link", () => renew(name)),
    Object.assign(
      button("Remove", () => remove(name)),
      { ariaLabel: `Remove ${name}` },
    ),
  ];
  return element("li", "", element("bdi", "colleague", name), field, element("span", "", ...commands));
}

const draw = whenChanged((colleagues) => {
  byId("links").replaceChildren(...colleagues.map(row));
  byId("only-here").hidden = colleagues.length === 0 || !LOOPBACK.test(location.hostname);
});

export async function showLinks() {
  const found = await loadLinks("links");
  if (found) draw(found.colleagues);
}

onSubmit(form, async () => {
  const name = form.elements.name.value.trim();
  if (await change("add-colleague", name, `Added ${name}. Send them their link.`)) form.reset();
});
