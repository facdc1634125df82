// The form above the list. What it says is the view, and the view is the URL's query.

const DEFAULTS = { band: "results", sort: "rank" };
const PHONE = matchMedia("(max-width: 820px)");

export function viewOf(form) {
  const set = [...new FormData(form)].filter(([name, value]) => value && value !== DEFAULTS[name]);
  return new URLSearchParams(set);
}

// What stands open on a wide screen is folded on a phone, unless it holds a filter that is set.
export function foldOnPhones(root = document) {
  for (const fold of root.querySelectorAll(".wide-open")) {
    const form = fold.closest("form");
    const narrowed = form && [...viewOf(form).keys()].some((name) => !["q", "band"].includes(name));
    fold.open = !PHONE.matches || narrowed;
  }
  PHONE.onchange = () => foldOnPhones();
}

export function onViewChange(show) {
  document.addEventListener("input", (event) => {
    const form = event.target.form;
    if (form?.id === "filters") show(viewOf(form), event.target.type === "search");
  });
  document.addEventListener("submit", (event) => {
    if (event.target.id !== "filters") return;
    event.preventDefault();
    show(viewOf(event.target), false);
  });
  document.addEventListener("click", (event) => {
    const heading = event.target.closest("[data-orders]");
    if (!heading) return;
    const form = document.getElementById("filters");
    const orders = JSON.parse(heading.dataset.orders).map(([name]) => name);
    form.elements.sort.value = orders[(orders.indexOf(form.elements.sort.value) + 1) % orders.length];
    show(viewOf(form), false);
  });
}
