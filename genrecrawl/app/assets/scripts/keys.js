// One key presses the control that names it in aria-keyshortcuts; j and k move between rows.

const TYPING = "textarea, select, input:not([type=radio], [type=checkbox])";

function moveBy(step) {
  const rows = [...document.querySelectorAll("[data-row]:not([hidden])")];
  const next = rows[Math.max(0, rows.indexOf(document.activeElement.closest("[data-row]")) + step)];
  next?.querySelector("a")?.focus();
}

function controlFor(key) {
  const named = [...document.querySelectorAll("[aria-keyshortcuts]")].filter(
    (control) => control.getAttribute("aria-keyshortcuts").toLowerCase() === key,
  );
  const row = document.activeElement.closest("[data-row]");
  return named.find((control) => [null, row].includes(control.closest("[data-row]")));
}

export function keyOf(event) {
  const meantOtherwise = event.ctrlKey || event.metaKey || event.altKey || event.target.matches(TYPING);
  return meantOtherwise ? "" : event.key.toLowerCase();
}

export function enableKeys() {
  document.addEventListener("keydown", (event) => {
    const key = keyOf(event);
    const step = { j: 1, k: -1 }[key];
    if (step && document.querySelector("[data-row]")) return moveBy(step);
    const control = event.repeat ? null : controlFor(key);
    if (!control || control.disabled) return;
    event.preventDefault();
    if (control.id === "add-column") document.getElementById("more-filters").open = true;
    if (control.matches("input, summary")) control.focus();
    if (!control.matches("input")) control.click();
  });
}
