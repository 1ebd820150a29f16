// The column beside the chart. The open pane is asked for again whenever what it shows may have changed.
import { actions } from "./controls.js";
import { recentDecks } from "./decks.js";
import { all, byId, dialogById, inMode, inputById, mark, setProps, whenRendered, within } from "./dom.js";
import { currentLink, edit } from "./navigation.js";
import { listeners, page, showParts } from "./page.js";
import { messageOf, request } from "./requests.js";
import { toast } from "./toast.js";

let open = "actors";
let search = "";
let listed = 1; // pages of actors
/** @type {Record<string, string>} */
const drawn = {};
/** @type {AbortController | null} */
let inHand = null;

/** @param {string} name */
export function openPane(name) {
  open = name;
  showSwitches();
  fill();
}

function showSwitches() {
  mark(byId("side"), "data-open", open);
  for (const tab of all("[data-pane]")) mark(tab, "aria-pressed", tab.dataset.pane === open);
}

async function fill() {
  if (!page.state || inMode(".present, .embed")) return;
  inHand?.abort();
  const own = new AbortController();
  inHand = own;
  mark(byId("side"), "aria-busy", true);
  const recent = open === "slides" ? recentDecks() : [];
  const json = { pane: open, query: currentLink(), search, listed, recent, drawn };
  try {
    /** @type {Parts} */
    const answer = await (await request("pane", { json, signal: own.signal })).json();
    if (own !== inHand) return;
    showParts(answer, drawn);
  } catch (error) {
    if (own !== inHand) return;
    toast(messageOf(error));
  }
  inHand = null;
  mark(byId("side"), "aria-busy", false);
}

/** @param {string} text */
function searchFor(text) {
  search = text;
  listed = 1;
  fill();
}

async function addBestMatch() {
  const value = inputById("search").value;
  if (!value.trim() || (await edit({ do: "addBestMatch", value })).is_refused) return;
  if (inputById("search").value !== value) return; // the user has typed on
  setProps("search", { value: "" });
  searchFor("");
}

export function startPanes() {
  Object.assign(actions, {
    openPane: (/** @type {DOMStringMap} */ { pane = "" }) => openPane(pane),
    listMore() {
      listed += 1;
      fill();
    },
    askToMerge() {
      setProps("merge-name", { value: "" });
      dialogById("merge").showModal();
    },
    merge() {
      dialogById("merge").close();
      edit({ do: "mergeActors", name: inputById("merge-name").value });
    },
  });
  document.addEventListener("input", (event) => {
    if (within(event, "#search")) searchFor(inputById("search").value);
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    if (within(event, "#search")) addBestMatch();
    if (within(event, "#merge-name")) {
      event.preventDefault(); // or the button that opened the dialog would get this key, and open it again
      actions.merge?.({});
    }
  });
  window.addEventListener("online", fill);
  listeners.shown.push(fill);
  listeners.state.push(() => document.body.matches(".waiting") && !inHand && fill());
  whenRendered(showSwitches);
}
