// Asking the server for this page again: for another view, after a form, or as time passes.
import { clearNotice, showNotice } from "./notice.js";
import { answered, showVersion } from "./regions.js";

const NO_ANSWER = "The app is not answering. Start it again, and open the address that it prints.";

let asked = 0; // requests that the user has made
let queue = Promise.resolve(); // they are sent one by one, in order
const waiting = []; // what each of those under way says

async function fetchPage(url, options) {
  const response = await fetch(url, options).catch(() => Promise.reject(new Error(NO_ANSWER)));
  const version = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!response.ok) throw new Error(version.getElementById("problem")?.textContent ?? response.statusText);
  return { version, address: response.url };
}

async function load(url, cause, options) {
  const before = asked;
  const { version, address } = await fetchPage(url, options);
  if (cause === "refresh" && asked !== before) return;
  const subject = (href) => new URL(href).searchParams.get("url");
  if (subject(address) !== subject(location.href)) scrollTo(0, 0);
  history.replaceState(null, "", address);
  showVersion(version, cause);
  clearNotice(cause !== "refresh");
}

function showFailure(text) {
  const problem = document.querySelector("#start #problem");
  if (!problem) return showNotice(text, true);
  Object.assign(problem, { textContent: text, hidden: false }).scrollIntoView({ block: "center" });
}

function ask(said, request, failure = "") {
  if (waiting.at(-1) === said) return;
  asked += 1;
  waiting.push(said);
  document.body.ariaBusy = "true";
  queue = queue
    .then(request)
    .catch((error) => showFailure(failure + error.message))
    .then(() => {
      waiting.shift();
      document.body.ariaBusy = String(isBusy());
      if (!isBusy()) answered.clear();
    });
}

export function isBusy() {
  return waiting.length > 0;
}

export function whenIdle(act) {
  queue = queue.then(act);
}

export function showView(url) {
  ask(url, () => load(url, "view"));
}

// The body names its page, so it means the same however long it waits.
export function send(fields) {
  const body = new URLSearchParams(fields);
  const failure = body.has("answer") ? "Your answer was not saved. " : "";
  ask(String(body), () => load(location.href, "form", { method: "POST", body }), failure);
}

// For a form that leads to another screen. If it is refused, its fields and files stay as they are.
export function leaveBy(form, button) {
  const options = { method: "POST", body: new FormData(form, button) };
  ask("leave", async () => {
    const { address } = await fetchPage(form.getAttribute("action") ?? location.href, options);
    location.assign(address);
    await new Promise((resume) => setTimeout(resume, 1000)); // a second click would send it twice
  });
}

export async function keepFresh() {
  for (let waited = 1; ; waited += 1) {
    await new Promise((resume) => setTimeout(resume, 1000));
    const seconds = Number(document.getElementById("app").dataset.refresh);
    if (!seconds || waited < seconds || isBusy() || document.hidden) continue;
    waited = 0;
    await load(location.href, "refresh").catch((error) => showNotice(error.message, false));
  }
}
