// Light or dark: as the system has it, until the person picks the other.

import { forget, recall, remember } from "./storage.js";

const system = matchMedia("(prefers-color-scheme: dark)");
const root = document.documentElement;
const systemTheme = () => (system.matches ? "dark" : "light");

root.dataset.theme = recall("theme") ?? "";

export function switchTheme() {
  const wanted = (root.dataset.theme || systemTheme()) === "dark" ? "light" : "dark";
  const followsSystem = wanted === systemTheme();
  root.dataset.theme = followsSystem ? "" : wanted;
  if (followsSystem) forget("theme");
  else remember("theme", wanted);
}
