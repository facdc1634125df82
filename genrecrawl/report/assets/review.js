// One key presses one button. The server holds all state, so a reload loses nothing.
"use strict";

let sent = false;

document.addEventListener("submit", (event) => {
  if (sent) event.preventDefault(); // a second key would answer for a page not yet seen
  sent = true;
  document.body.classList.add("saving");
});

addEventListener("pageshow", () => {
  sent = false; // the Back button brings this script's state back too
  document.body.classList.remove("saving");
});

document.addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  for (const button of document.querySelectorAll("button[aria-keyshortcuts]")) {
    if (button.getAttribute("aria-keyshortcuts") === event.key.toLowerCase()) button.click();
  }
});
