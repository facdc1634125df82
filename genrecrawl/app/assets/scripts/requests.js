// Asking the server for this page again: for another view, after a form, or as time passes.
import { clearNotice, showNotice } from "./notice.js";
import { showVersion } from "./regions.js";

const NO_ANSWER = "The app is not answering. Start it again, and open the address that it prints.";

let latest = 0; // only the newest request's answer is shown
let asking = 0; // requests under way that the user made

async function fetchPage(url, options) {
  const response = await fetch(url, options).catch(() => Promise.reject(new Error(NO_ANSWER)));
  const version = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!response.ok) throw new Error(version.getElementById("problem")?.textContent ?? response.statusText);
  return { version, address: response.url };
}

async function load(url, cause, options) {
  const ticket = ++latest;
  const { version, address } = await fetchPage(url, options);
  if (ticket !== latest) return;
  const subject = (href) => new URL(href).searchParams.get("url");
  if (subject(address) !== subject(location.href)) scrollTo(0, 0);
  history.replaceState(null, "", address);
  showVersion(version, cause);
  clearNotice(cause !== "refresh");
}

async function ask(url, cause, failure, options) {
  asking += 1;
  document.body.ariaBusy = "true";
  await load(url, cause, options).catch((error) => showNotice(failure + error.message, true));
  asking -= 1;
  document.body.ariaBusy = String(asking > 0);
}

export function showView(url) {
  return ask(url, "view", "");
}

export function send(form, button) {
  if (asking) return; // a second key would answer for a page not yet seen
  const body = new URLSearchParams(new FormData(form, button));
  ask(location.href, "form", body.has("answer") ? "Your answer was not saved. " : "", { method: "POST", body });
}

export async function keepFresh() {
  for (let waited = 1; ; waited += 1) {
    await new Promise((resume) => setTimeout(resume, 1000));
    const seconds = Number(document.getElementById("app").dataset.refresh);
    if (!seconds || waited < seconds || asking || document.hidden) continue;
    waited = 0;
    await load(location.href, "refresh").catch((error) => showNotice(error.message, false));
  }
}
