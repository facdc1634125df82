// The server makes every page whole. These scripts only spare it the reloads.
import { foldFiltersOnPhones, onViewChange } from "./filters.js";
import { enableKeys } from "./keys.js";
import { keepFresh, send, showView } from "./requests.js";

const TYPING_PAUSE = 150; // milliseconds

let typingTimer;
onViewChange((view, typing) => {
  clearTimeout(typingTimer);
  typingTimer = setTimeout(() => showView(`?${view}`), typing ? TYPING_PAUSE : 0);
});

document.addEventListener("submit", (event) => {
  if (event.target.getAttribute("method") !== "post" || event.target.id === "start") return;
  event.preventDefault();
  send(event.target, event.submitter);
});

document.addEventListener("click", (event) => {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!menu.firstElementChild.contains(event.target)) menu.open = false;
  }
  // By a double click's second half, another row or page may be under the pointer.
  if (event.detail > 1 && event.target.closest("button[name=answer]")) event.preventDefault();
  const link = event.target.closest("a");
  if (link?.matches("[data-in-place]")) {
    event.preventDefault();
    showView(link.href);
  } else if (link?.id === "back" && document.referrer && history.length > 1) {
    event.preventDefault();
    history.back(); // to the list as it was filtered
  }
});

foldFiltersOnPhones();
enableKeys();
keepFresh();
