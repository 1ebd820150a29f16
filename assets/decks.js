// The form for a slide's words, and the copies of recent decks that this browser keeps.
import { actions } from "./controls.js";
import { all, inputById, setProps, write } from "./dom.js";
import { edit } from "./navigation.js";
import { listeners, page } from "./page.js";

const STORAGE_KEY = "dgm.decks";
const MOST_RECENT = 10;

let filledFrom = "null";
/** @type {string | null} */
let deckBefore = null;

/** @returns {string[]} newest first */
export function recentDecks() {
  try {
    return localStorage.getItem(STORAGE_KEY)?.split(" ") ?? [];
  } catch {
    return []; // a browser may forbid storage, above all in a frame
  }
}

/**
 * @param {string} text
 * @param {string | null} earlier version of the same deck
 */
function remember(text, earlier) {
  const others = recentDecks().filter((other) => other !== text && other !== earlier);
  try {
    localStorage.setItem(STORAGE_KEY, [text, ...others].slice(0, MOST_RECENT).join(" "));
  } catch {
    // The deck is still in the link.
  }
}

/**
 * @param {string} title
 * @param {string} caption
 */
function fillForm(title, caption) {
  setProps("slide-title", { value: title });
  setProps("slide-caption", { value: caption });
}

/** @param {"addSlide" | "saveSlide"} name */
async function putSlide(name) {
  const words = { title: inputById("slide-title").value, caption: inputById("slide-caption").value };
  if (!(await edit({ do: name, ...words })).is_refused) fillForm("", "");
}

function onState() {
  const { text, slide, slides, edited } = /** @type {State} */ (page.state).deck;
  write("slide-number", slide ? `${slide} / ${slides}` : "");
  for (const pane of all(".pane.slides")) pane.toggleAttribute("data-editing", edited !== null);
  // By the slide's content and not its number, so that moving it keeps what is being typed.
  if (filledFrom !== JSON.stringify(edited)) {
    filledFrom = JSON.stringify(edited);
    fillForm(edited && !edited.is_automatic ? edited.title : "", edited?.caption ?? "");
  }
  if (text && text !== deckBefore && !slide) {
    // Going from one kept deck to another replaces neither.
    remember(text, recentDecks().includes(text) ? null : deckBefore);
  }
  deckBefore = slide ? deckBefore : text;
}

/** @param {number} by */
export function stepSlide(by) {
  edit({ do: "stepSlide", by }, { replace: true });
}

export function startDecks() {
  Object.assign(actions, {
    addSlide: () => putSlide("addSlide"),
    saveSlide: () => putSlide("saveSlide"),
    nextSlide: () => stepSlide(1),
    previousSlide: () => stepSlide(-1),
  });
  listeners.state.push(onState);
}
