// The report's rows as data, and those of them that a view asks for.
import { phrases, searchable } from "./search.js";

const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });
const text = (value) => String(value ?? "");
const by = (fact, sign = 1) => (a, b) =>
  !a[fact] - !b[fact] || sign * collator.compare(text(a[fact]), text(b[fact])); // unknown comes last
const ORDERS = new Map([
  ["worst", (a, b) => a.score - b.score],
  ["newest", by("published", -1)],
  ["oldest", by("published")],
  ["title-last", by("title", -1)],
  ...["title", "host", "kind", "language", "group"].map((fact) => [fact, by(fact)]),
]);

export function readRows(table) {
  return Array.from(table.tBodies[0].rows, (element) => {
    const searched = element.querySelectorAll(".title, .address, .snippet, .facts li, .found");
    return {
      ...JSON.parse(element.dataset.facts),
      element,
      title: element.querySelector(".title").textContent,
      words: searchable(Array.from(searched, (part) => part.textContent).join(" ")),
    };
  });
}

export function selectRows(rows, view) {
  const wanted = phrases(view.get("q") ?? "");
  const facets = ["band", "kind", "language", "host", "group"].filter((name) => view.has(name));
  const [since, until] = [view.get("since"), view.get("until")];
  const inRange = (day) => day && (!since || day >= since) && (!until || day <= until);
  const found = rows.filter(
    (row) =>
      facets.every((name) => text(row[name]) === view.get(name)) &&
      (!(since || until) || inRange(row.published?.slice(0, 10))) &&
      wanted.every((phrase) => row.words.includes(phrase)),
  );
  const order = ORDERS.get(view.get("sort"));
  return order ? found.sort(order) : found;
}
