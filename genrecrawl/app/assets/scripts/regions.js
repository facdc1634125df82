// Showing a newer version of the page, by replacing only those of its regions that differ.
import { foldFiltersOnPhones } from "./filters.js";

const FIELD = "input, select, textarea";
const served = new Map(); // each region's markup by its id, before the user opened anything in it

function remember(root) {
  for (const region of root.querySelectorAll("[data-region]")) served.set(region.id, region.outerHTML);
}

// Rows must not move under a finger that is about to press, nor a field change while it is typed in.
function isInUse(region, cause) {
  const typing = region.contains(document.activeElement) && document.activeElement.matches(FIELD);
  if (cause === "refresh") return typing || region.querySelector("form.choice:hover, .menu[open]");
  return cause === "view" && typing;
}

// The focus goes to the like control in the same place: after a rejection, to the next row's.
function focusKeeper(region) {
  const focused = document.activeElement;
  if (!region.contains(focused)) return () => {};
  const alike = focused.closest(".title") ? ".title a, a.title" : [focused.localName, ...focused.classList].join(".");
  const place = [...region.querySelectorAll(alike)].indexOf(focused);
  return (fresh) => {
    const found = fresh.querySelectorAll(alike);
    found[Math.min(place, found.length - 1)]?.focus({ preventScroll: true });
  };
}

function replaceRegion(region, fresh, cause) {
  served.set(fresh.id, fresh.outerHTML);
  const refocus = focusKeeper(region);
  const scrolled = region.querySelector(".moved")?.scrollTop;
  if (cause === "refresh") {
    const folds = fresh.querySelectorAll("details");
    region.querySelectorAll("details").forEach((fold, place) => folds[place]?.toggleAttribute("open", fold.open));
  }
  region.replaceWith(fresh);
  if (scrolled) fresh.querySelector(".moved")?.scrollTo(0, scrolled);
  refocus(fresh);
}

// The cause is "refresh", "view" or "form".
export function showVersion(version, cause) {
  const [app, fresh] = [document, version].map((root) => root.getElementById("app"));
  document.title = version.title;
  if (app.dataset.screen !== fresh.dataset.screen) {
    remember(fresh);
    app.replaceWith(fresh);
    foldFiltersOnPhones();
    return;
  }
  app.dataset.refresh = fresh.dataset.refresh;
  for (const next of fresh.querySelectorAll("[data-region]")) {
    const region = document.getElementById(next.id);
    if (served.get(next.id) !== next.outerHTML && !isInUse(region, cause)) replaceRegion(region, next, cause);
  }
}

remember(document);
