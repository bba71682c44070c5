// The live report. The address holds the filters and the open panel, and the figures follow the address.
/* global createReader, drawCharts */

import { home, notify, refresh, send } from "./client.js";
import { reviewControls } from "./verdicts.js";

const PANEL = ["show", "title"];
const TYPING_MS = 350;
const data = JSON.parse(document.getElementById("reader-data").textContent);
const reader = document.getElementById("reader");
const form = () => document.getElementById("filters");

function currentView() {
  const view = new URLSearchParams(location.search);
  for (const name of PANEL) view.delete(name);
  return String(view);
}

const addressOf = (query) => (String(query) ? `${home}?${query}` : home);

let drawn = currentView();

function draw() {
  drawCharts(document, JSON.parse(document.getElementById("charts").textContent), openReader);
}

async function redraw(keep = null) {
  drawn = currentView();
  try {
    if (await refresh(addressOf(drawn), keep)) draw();
  } catch ({ message }) {
    notify(message);
  }
}

function show(view, keep) {
  if (view === currentView()) return;
  history.pushState(null, "", addressOf(view));
  redraw(keep);
}

let typing;

function applyFilters() {
  clearTimeout(typing);
  if (!form().checkValidity()) return; // as while a year is being typed
  show(String(new URLSearchParams([...new FormData(form())].filter(([, value]) => value.trim()))), form());
}

document.addEventListener("input", ({ target, isComposing }) => {
  if (!form().contains(target) || isComposing) return;
  clearTimeout(typing);
  typing = setTimeout(applyFilters, target.matches("select") ? 0 : TYPING_MS);
});
document.addEventListener("compositionend", ({ target }) => form().contains(target) && applyFilters());
document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing || !event.target.matches("#filters input")) return;
  event.preventDefault();
  applyFilters();
});
document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-view]");
  if (button) show(button.dataset.view);
});
addEventListener("popstate", () => drawn === currentView() || redraw());
// Another tab may have made corrections meanwhile.
document.addEventListener("visibilitychange", () => document.hidden || redraw(form()));

let shown = null;

async function loadReviews({ show, query, offset }) {
  shown = show;
  const title = document.getElementById("reader-title").textContent;
  const view = [...new URLSearchParams(currentView())];
  history.replaceState(history.state, "", addressOf(new URLSearchParams([...view, ["show", show], ["title", title]])));
  const after = offset ? document.querySelector("#reader-list > :last-child").dataset.review : -1;
  try {
    const asked = new URLSearchParams([...view, ...Object.entries({ show, query, after })]);
    const { remaining, ...page } = await send("GET", `${home}/reviews?${asked}`);
    return { ...page, found: offset + remaining };
  } catch ({ message }) {
    notify(message);
    return { reviews: [], held: 0, found: 0, folds: {} };
  }
}

function addVerdict(item, review) {
  const verdict = review.at(-1);
  item.dataset.review = verdict.review;
  const themes = JSON.parse(document.getElementById("theme-menu").textContent);
  item.append(reviewControls(verdict, data.labels, themes, () => redraw(form())));
}

// Every review is at hand here, and their number is whatever the app has just counted.
const count = data.words.count.replace("{total}", "{held}");
const openReader = createReader({ ...data.words, count, sampled: count }, {}, loadReviews, addVerdict);

// The button that opened the panel is gone if the figures were drawn again.
reader.addEventListener("close", () => {
  if (document.activeElement !== document.body && !reader.contains(document.activeElement)) return;
  [...document.querySelectorAll("[data-show]")].find((it) => it.dataset.show === shown)?.focus({ preventScroll: true });
});

draw();
const asked = new URLSearchParams(location.search);
if (asked.has("show")) {
  history.replaceState(null, "", addressOf(drawn));
  openReader({ show: asked.get("show"), count: 0, title: asked.get("title") });
}
