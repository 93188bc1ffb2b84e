// The page's skeleton, and what its sections share. The program's names and strings enter the page only as text nodes.
"use strict";

const data = id => JSON.parse(document.getElementById(id)?.textContent ?? "null");
const sum = numbers => numbers.reduce((total, number) => total + number, 0);
const count = number => number.toLocaleString("en");
const percent = share => isNaN(share) ? "–" : `${(100 * share).toFixed(share < 0.1 ? 1 : 0)}%`;
const time = micros => micros >= 1e6 ? `${+(micros / 1e6).toFixed(2)} s`
  : micros >= 1e3 || !micros ? `${+(micros / 1e3).toFixed(micros < 1e5 ? 1 : 0)} ms` : `${Math.round(micros)} µs`;
const size = bytes => bytes >= 2 ** 20 ? `${+(bytes / 2 ** 20).toFixed(1)} MB`
  : bytes >= 1024 ? `${Math.round(bytes / 1024)} KB` : `${bytes} bytes`;
const withoutPackage = name => name.split(".").pop();
const shortName = method => method.split("(")[0].split(".").slice(-2).join(".");

/** Sets up an element. `tip` is its tooltip, as text or as a function of the mouse event. */
function fill(element, { tip, style, ...attributes }, children) {
  element.tip = tip;
  Object.assign(element.style, style);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else element.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child !== null && child !== false) element.append(child);
  return element;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const div = (classes, ...children) => html("div", { class: classes }, ...children);
const span = (classes, ...children) => html("span", { class: classes }, ...children);
const searchBox = (placeholder, changed) =>
  html("input", { type: "search", placeholder, oninput: event => changed(event.target.value.toLowerCase()) });

function addSection(id, title, explanation, ...content) {
  const header = html("header", {}, html("h2", {}, title), span("soft", explanation));
  document.querySelector("nav").append(html("a", { href: `#${id}` }, title));
  document.querySelector("main").append(html("section", { id }, header, ...content));
}

function showTip(event) {
  const tip = document.getElementById("tip");
  const owner = event.composedPath().find(element => element.tip);
  tip.hidden = !owner;
  if (!owner) return;
  tip.textContent = typeof owner.tip === "function" ? owner.tip(event) : owner.tip;
  tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 24))}px`;
  tip.style.top = `${Math.min(event.clientY + 18, innerHeight - tip.offsetHeight - 4)}px`;
}

function addSummary({ profile, details, totals }) {
  const { compilations, collections, caches } = details;
  const tile = (value, label, note) => div("tile", html("b", {}, value), label, div("soft", note));
  const column = (events, index) => events.map(event => event[index]);
  document.title = `rvm: ${details.command ?? "report"}`;
  document.querySelector("main").append(
    html("h1", { tip: details.command }, details.command ?? "An embedded VM"),
    div("tiles",
      tile(time(profile.duration), `to exit status ${details.status}`, `after ${time(profile.boot)} of boot`),
      tile(percent(totals[1] / sum(totals)), "in compiled code", `${percent(totals[0] / sum(totals))} interpreted`),
      tile(count(compilations.length), "compilations",
        `${size(sum(column(compilations, 5)))} in ${time(sum(column(compilations, 1)))}`),
      tile(count(collections.length), "collections",
        `${time(sum(column(collections, 1)))}, longest ${time(Math.max(0, ...column(collections, 1)))}`),
      tile(count(caches.megamorphic), "megamorphic call sites", `of ${count(sum(Object.values(caches)))}; ${count(caches.polymorphic)} polymorphic`)),
    details.cut_short ? html("p", {}, "The run was long: only its first 20,000 events of each kind were kept.") : "");
}

addEventListener("mousemove", showTip);
addEventListener("DOMContentLoaded", () => {
  const [profile, details, listings, comparison] = ["profile", "details", "listings", "comparison"].map(data);
  const totals = profile.activities.map((_, activity) => sum(profile.timeline.map(slice => slice[activity])));
  const run = { profile, details, listings, totals, names: details.names };
  addSummary(run);
  if (comparison) addComparison(comparison);
  if (details.steps.length) addStepper(run);
  addTimeline(run);
  addFlames(run);
  addMethods(run);
  addSites(run);
  addListings(run);
  addSection("counters", "Counters", `For the whole process, on ${details.cpu}.`, details.stats.map(line => div("mono", line)));
});
