// Making elements. The program's names and strings enter the page only as text nodes and as values of attributes.
"use strict";

/** Each element's tooltip, as text or as a function that returns it. */
const tips = new WeakMap();

/** Children may be nested in arrays, and those that are null, undefined or false are left out. */
function fill(element, { tip, style, ...attributes }, children) {
  if (tip) tips.set(element, tip);
  Object.assign(element.style, style);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if ((child ?? false) !== false) element.append(child);
  return element;
}

function refill(element, ...children) {
  element.replaceChildren();
  fill(element, {}, children);
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const div = (classes, ...children) => html("div", { class: classes }, ...children);
const span = (classes, ...children) => html("span", { class: classes }, ...children);
const heading = text => html("h3", {}, text);
const button = (label, onclick) => html("button", { onclick }, label);

/** The class that gives an activity its colour. */
const hue = activity => activity.replaceAll(" ", "-");

function searchBox(placeholder, changed) {
  const oninput = event => changed(event.target.value.trim().toLowerCase());
  return html("input", { type: "search", placeholder, "aria-label": placeholder, oninput });
}

function addSection(id, title, explanation, ...content) {
  const header = html("header", {}, html("h2", {}, title), span("soft", explanation));
  const section = html("section", { id }, header, ...content);
  document.querySelector("nav").append(html("a", { href: `#${id}` }, title));
  document.querySelector("main").append(section);
  return section;
}

/**
 * Makes the children of `group` one stop of the Tab key. Enter clicks the one in focus, and other keys move to the child
 * that `neighbour` returns for it and the key.
 */
function addArrowKeys(group, neighbour) {
  group.addEventListener("focusin", ({ target }) => {
    if (target.parentNode !== group) return;
    group.querySelector("[tabindex='0']")?.setAttribute("tabindex", -1);
    target.setAttribute("tabindex", 0);
  });
  group.addEventListener("keydown", event => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "Enter") event.target.dispatchEvent(new MouseEvent("click", { bubbles: true }));
    else if (/^(Arrow|Home$|End$)/.test(event.key)) neighbour(event.target, event.key)?.focus();
    else return;
    event.preventDefault();
  });
}
