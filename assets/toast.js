// A line at the foot of the window, which goes away by itself.
import { byId, write } from "./dom.js";

const SHORTEST_MS = 2500;
const LETTER_MS = 40;
const UNDO_MS = 6000;

let timer = 0;
/** @type {(() => void) | undefined} */
let undoing;

/**
 * @param {string} text
 * @param {() => void} [undo] offered as a button
 */
export function toast(text, undo) {
  undoing = undo;
  write("toast-text", text);
  byId("toast").className = text ? (undo ? "open undoable" : "open") : "";
  clearTimeout(timer);
  if (text) timer = setTimeout(() => toast(""), SHORTEST_MS + LETTER_MS * text.length + (undo ? UNDO_MS : 0));
}

export function withdrawUndo() {
  if (undoing) toast("");
}

export function undo() {
  const chosen = undoing;
  toast("");
  chosen?.();
}
