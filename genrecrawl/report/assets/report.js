// Search, filter and sort the table of results. Without scripts it shows whole, best first.
"use strict";

const FIRST_ROWS = 50;
const MORE_ROWS = 200;

const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const tip = (element) => element.title; // the terms for which the row has no room
const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });

function enhance(table) {
  const body = table.tBodies[0];
  const [search, status, more, none] = ["search", "status", "more", "none"].map((id) =>
    document.getElementById(id),
  );
  const bandButtons = document.querySelectorAll(".bands button");
  const entries = Array.from(body.rows, (row, rank) => ({
    row,
    rank,
    title: row.querySelector(".title").textContent,
    terms: Number(row.dataset.terms),
    score: Number(row.dataset.score),
    band: row.dataset.band,
    text: fold([row.textContent, ...Array.from(row.querySelectorAll("[title]"), tip)].join(" ")),
  }));
  let band = "";
  let limit = FIRST_ROWS;

  function draw() {
    const words = fold(search.value).split(/\s+/);
    const found = entries.filter(
      (entry) => (!band || entry.band === band) && words.every((word) => entry.text.includes(word)),
    );
    const shown = new Set(found.slice(0, limit));
    for (const entry of entries) entry.row.hidden = !shown.has(entry);
    const left = found.length - shown.size;
    status.value = `Showing ${shown.size.toLocaleString("en")} of ${found.length.toLocaleString("en")}`;
    more.textContent = `Show ${Math.min(left, MORE_ROWS)} more`;
    more.hidden = left === 0;
    none.hidden = found.length > 0;
    return found;
  }

  function sortBy(button) {
    const header = button.parentElement;
    const key = button.dataset.key;
    const opposite = { ascending: "descending", descending: "ascending" };
    const direction = opposite[header.getAttribute("aria-sort")] ?? button.dataset.first;
    table.querySelector("[aria-sort]").removeAttribute("aria-sort");
    header.setAttribute("aria-sort", direction);
    const sign = direction === "ascending" ? 1 : -1;
    const compare = typeof entries[0][key] === "string" ? collator.compare : (a, b) => a - b;
    entries.sort((a, b) => sign * compare(a[key], b[key]) || a.rank - b.rank);
    for (const entry of entries) body.append(entry.row);
    draw();
  }

  function showMore() {
    const firstNew = limit;
    limit += MORE_ROWS;
    draw()[firstNew].row.querySelector("a")?.focus({ preventScroll: true });
  }

  for (const button of table.tHead.querySelectorAll("button")) {
    button.addEventListener("click", () => sortBy(button));
  }
  for (const button of bandButtons) {
    button.addEventListener("click", () => {
      band = button.value;
      for (const other of bandButtons) other.setAttribute("aria-pressed", other === button);
      draw();
    });
  }
  search.addEventListener("input", draw);
  more.addEventListener("click", showMore);
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== search) {
      event.preventDefault();
      search.focus();
    }
  });
  addEventListener("beforeprint", () => {
    limit = Infinity;
    draw();
  });
  document.querySelector(".tools").hidden = false;
  draw();
}

const table = document.getElementById("list");
if (table) enhance(table);
