// The report's list, filtered in the page. Without scripts it shows whole, best first.
import { saveCsv } from "./csv.js";
import { foldOnPhones, onViewChange, viewOf } from "./filters.js";
import { enableKeys } from "./keys.js";
import { readRows, selectRows } from "./rows.js";

const FIRST_ROWS = 50;
const MORE_ROWS = 200;

const byId = (id) => document.getElementById(id);

function markOrder(table, order) {
  for (const button of table.querySelectorAll("[data-orders]")) {
    button.parentElement.ariaSort = new Map(JSON.parse(button.dataset.orders)).get(order) ?? null;
  }
}

function enhance(table, form) {
  const rows = readRows(table);
  let found = rows;
  let limit = FIRST_ROWS;

  function draw() {
    const view = viewOf(form);
    found = selectRows(rows, view);
    const shown = found.slice(0, limit).map((row) => row.element);
    table.tBodies[0].replaceChildren(...shown);
    markOrder(table, form.elements.sort.value);
    byId("status").value = `Showing ${shown.length.toLocaleString("en")} of ${found.length.toLocaleString("en")}`;
    byId("more").textContent = `Show ${Math.min(found.length - limit, MORE_ROWS)} more`;
    byId("more").hidden = found.length <= limit;
    byId("none").hidden = found.length > 0;
    byId("csv").disabled = found.length === 0;
    byId("clear").hidden = found.length === rows.length;
  }

  for (const [name, value] of new URLSearchParams(location.search)) {
    const field = form.elements.namedItem(name);
    if (field) field.value = value;
  }
  onViewChange((view) => {
    limit = FIRST_ROWS;
    draw();
    history.replaceState(null, "", `?${view}`);
  });
  byId("more").addEventListener("click", () => {
    const firstNew = found[limit];
    limit += MORE_ROWS;
    draw();
    firstNew.element.querySelector("a")?.focus({ preventScroll: true });
  });
  byId("csv").addEventListener("click", ({ target }) => saveCsv(target.dataset.name, target.dataset.header, found));
  addEventListener("beforeprint", () => {
    limit = Infinity;
    draw();
  });
  byId("tools").hidden = false;
  foldOnPhones();
  enableKeys();
  draw();
}

if (byId("list")) enhance(byId("list"), byId("filters"));
