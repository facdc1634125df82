// The server makes every page whole. These scripts only spare it the reloads.
import { foldOnPhones, onViewChange } from "./filters.js";
import { enableKeys, keyOf } from "./keys.js";
import { showNotice } from "./notice.js";
import { answered } from "./regions.js";
import { isBusy, keepFresh, leaveBy, send, showView, whenIdle } from "./requests.js";

const TYPING_PAUSE = 150; // milliseconds

// The button on screen names an older answer while one is being saved, or is not there yet.
const undoLast = () => send({ answer: "undo" });

let typingTimer;
onViewChange((view, typing) => {
  clearTimeout(typingTimer);
  typingTimer = setTimeout(() => showView(`?${view}`), typing ? TYPING_PAUSE : 0);
});

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (form.getAttribute("method") !== "post" || submitter?.name === "reread") return;
  event.preventDefault();
  if (form.matches("[data-leaves]")) return leaveBy(form, submitter);
  if (submitter?.value === "undo" && isBusy()) return undoLast();
  if (form.closest("#question") && isBusy()) {
    return whenIdle(() => showNotice("One answer came before its page was shown, so it was not counted.", true));
  }
  const row = form.closest("[data-row]");
  if (row) {
    answered.add(row.dataset.row);
    row.querySelector("a").focus({ preventScroll: true });
  }
  form.closest(".request")?.querySelector("summary").focus(); // the form is about to fold
  send(new FormData(form, submitter));
});

// A one-line text wraps, but Enter sends it. It presses a sentence's own button, or else the main one.
document.addEventListener("keydown", (event) => {
  const isLine = event.target.matches("textarea[rows='1'], .field input:not([type=file])");
  if (event.key !== "Enter" || event.isComposing || !isLine) return;
  event.preventDefault();
  (event.target.closest(".sentence")?.querySelector("button") ?? event.target.form.querySelector(".primary")).click();
});

document.addEventListener("click", (event) => {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!menu.firstElementChild.contains(event.target)) menu.open = false;
  }
  // By a double click's second half, another row or page may be under the pointer.
  const answer = event.target.closest("button[name=answer]");
  if (answer && event.detail > 1) event.preventDefault();
  if (answer && event.detail) answer.blur(); // or Space, meant to scroll, would press it again
  const link = event.target.closest("a");
  if (link?.matches("[data-in-place]")) {
    event.preventDefault();
    showView(link.href);
  } else if (link?.matches("[download]")) {
    document.getElementById("app").dataset.refresh = 1; // to show how far the file is
  } else if (link?.id === "back" && document.referrer === link.href.replace(/\?$/, "") && history.length > 1) {
    event.preventDefault();
    history.back(); // to the list as it was scrolled
  }
});

foldOnPhones();
enableKeys();
document.addEventListener("keydown", (event) => {
  if (keyOf(event) === "u" && !event.defaultPrevented && !event.repeat && isBusy()) undoLast();
});
keepFresh();
