// Where the data can grow, an open page keeps up with them. A hidden page asks for nothing.
import { write } from "./dom.js";
import { isBusy, refresh } from "./navigation.js";
import { listeners, page } from "./page.js";
import { request } from "./requests.js";

const UPDATING_MS = 700; // well within the time after which the server gives up a fit that nobody asks for
const WATCHED_MS = 2000;
const IDLE_MS = 15_000;
const IDLE_AFTER_MS = 120_000;

let timer = 0;
let lastUsed = performance.now();
let isPressed = false;
let isChecking = false;

function schedule() {
  clearTimeout(timer);
  if (!page.following || document.hidden) return;
  const isIdle = performance.now() > lastUsed + IDLE_AFTER_MS;
  timer = setTimeout(check, page.following.news ? UPDATING_MS : isIdle ? IDLE_MS : WATCHED_MS);
}

/** Whether drawing now would take something from under the user's hand. */
function isInUse() {
  return isPressed || isBusy() || document.body.matches(".stopped, .settling");
}

async function check() {
  if (isChecking) return;
  isChecking = true;
  try {
    if (page.following && !isInUse() && (await isBehind(page.following))) await refresh(isInUse);
  } catch {
    // The server is away: what is shown stays, and the next check tries again.
  }
  isChecking = false;
  showNews();
}

/** @param {Following} following */
async function isBehind({ data, pulse, news, retry }) {
  if (news || retry) return true;
  const response = await request(`pulse?data=${encodeURIComponent(data)}`, { once: true });
  return (await response.json()) !== pulse;
}

function showNews() {
  write("updating", page.following?.news ?? "");
  document.getElementById("link-menu")?.toggleAttribute("data-offered", Boolean(page.state?.links.pinned));
  schedule();
}

export function startFollowing() {
  /** @param {boolean} pressed */
  const noteUse = (pressed) => () => {
    isPressed = pressed;
    lastUsed = performance.now();
  };
  window.addEventListener("pointerdown", noteUse(true), { capture: true });
  for (const end of ["pointerup", "pointercancel", "keydown", "contextmenu", "blur"]) {
    window.addEventListener(end, noteUse(false), { capture: end !== "blur" });
  }
  // A list that the browser opens swallows the release of the button.
  window.addEventListener("pointermove", ({ buttons }) => noteUse(buttons !== 0)(), { passive: true });
  document.addEventListener("visibilitychange", () => (document.hidden ? schedule() : check()));
  listeners.state.push(showNews);
}
