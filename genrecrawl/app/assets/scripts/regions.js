// Showing a newer version of the page, by replacing only those of its regions that differ.
import { foldOnPhones } from "./filters.js";

const FIELD = "input, select, textarea";
const served = new Map(); // each region's markup by its id, before the user opened anything in it

function remember(root) {
  for (const region of root.querySelectorAll("[data-region]")) served.set(region.id, region.outerHTML);
}

// The rows that the user has just answered for, by name. The selection may move on from these.
export const answered = new Set();

const rowsOf = (root) => [...root.querySelectorAll("[data-row]")];
const rowNamed = (root, name) => rowsOf(root).find((row) => row.dataset.row === name);

// Rows must not move under a finger that is about to press, nor the selected one leave by itself,
// nor a field change while it is typed in.
function isInUse(region, fresh, cause) {
  const focused = region.contains(document.activeElement) ? document.activeElement : null;
  const typing = focused?.matches(FIELD);
  if (cause !== "refresh") return cause === "view" && typing;
  const selected = focused?.closest("[data-row]");
  const leaves = selected && !rowNamed(fresh, selected.dataset.row);
  return typing || leaves || region.querySelector("form.choice:hover, .menu[open]");
}

// The focus stays with its page. It never lands on a button that would answer for another.
function focusKeeper(region) {
  const focused = document.activeElement;
  if (!region.contains(focused)) return () => null;
  if (focused.id) return () => document.getElementById(focused.id);
  const alike = [focused.localName, ...focused.classList].join(".");
  const row = focused.closest("[data-row]");
  const place = [...(row ?? region).querySelectorAll(alike)].indexOf(focused);
  if (!row) return (fresh) => (focused.name === "answer" ? fresh.querySelector("a") : fresh.querySelectorAll(alike)[place]);
  const names = rowsOf(region).map((each) => each.dataset.row);
  const following = answered.has(row.dataset.row) ? names.slice(names.indexOf(row.dataset.row)) : [];
  return (fresh) =>
    rowNamed(fresh, row.dataset.row)?.querySelectorAll(alike)[place] ??
    following.map((name) => rowNamed(fresh, name)).find(Boolean)?.querySelector("a");
}

function replaceRegion(region, fresh, cause) {
  served.set(fresh.id, fresh.outerHTML);
  const nextFocus = focusKeeper(region);
  const scrolled = region.querySelector(".moved")?.scrollTop;
  if (cause === "refresh") {
    const folds = fresh.querySelectorAll("details");
    region.querySelectorAll("details").forEach((fold, place) => folds[place]?.toggleAttribute("open", fold.open));
  } else foldOnPhones(fresh);
  region.replaceWith(fresh);
  if (scrolled) fresh.querySelector(".moved")?.scrollTo(0, scrolled);
  nextFocus(fresh)?.focus({ preventScroll: true });
}

// The cause is "refresh", "view" or "form".
export function showVersion(version, cause) {
  const [app, fresh] = [document, version].map((root) => root.getElementById("app"));
  document.title = version.title;
  if (app.dataset.screen !== fresh.dataset.screen) {
    remember(fresh);
    app.replaceWith(fresh);
    foldOnPhones();
    return;
  }
  app.dataset.refresh = fresh.dataset.refresh;
  for (const next of fresh.querySelectorAll("[data-region]")) {
    const region = document.getElementById(next.id);
    if (served.get(next.id) !== next.outerHTML && !isInUse(region, next, cause)) replaceRegion(region, next, cause);
  }
}

remember(document);
