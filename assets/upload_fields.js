// The upload dialog's choices. They are kept here, so that redrawing the dialog loses none of them.
import { all, mark, whenRendered, within } from "./dom.js";

const TYPED = "…"; // the choice that opens a box

/** @typedef {HTMLInputElement | HTMLTextAreaElement} Box */

/** @type {Map<string, string | string[]>} what differs from the stored upload (dgm/web/uploads/proposals.py) */
export const chosen = new Map();
/** @type {Map<string, Box>} the same elements go into each drawing, with their text and their caret */
const boxes = new Map();
/** @type {Map<string, string>} by option */
const selected = new Map();
/** @type {Map<string, boolean>} by id */
const folds = new Map();
/** @type {Box | null} */
let typingIn = null;

export function forgetChoices() {
  for (const box of boxes.values()) box.remove();
  for (const kept of [chosen, boxes, selected, folds]) kept.clear();
  typingIn = null;
}

/** @param {string} name */
export function listOf(name) {
  return [chosen.get(name) ?? []].flat();
}

/**
 * @param {string} name
 * @param {string} text
 */
export function fillIn(name, text) {
  chosen.set(name, text);
  const box = boxes.get(name);
  if (box) box.value = text;
}

/** @param {string} name of the sheet to tick or untick */
export function tick(name) {
  const ticks = all("#upload [data-sheet]");
  const own = ticks.find((one) => one.dataset.sheet === name);
  if (own) mark(own, "aria-pressed", own.ariaPressed !== "true");
  const names = ticks.filter((one) => one.ariaPressed === "true").map((one) => one.dataset.sheet ?? "");
  chosen.set("sheet", names);
}

/** @param {DOMStringMap} slot */
function boxFor({ box: name = "", option = name, chosen: text = "", lines, most }) {
  const box = boxes.get(name) ?? document.createElement(lines ? "textarea" : "input");
  if (!boxes.has(name)) {
    Object.assign(box, { id: `upload-${name}`, name: option, value: text, autocomplete: "off" });
    Object.assign(box, { spellcheck: false, autocapitalize: "off" });
    if (most) box.maxLength = Number(most);
    boxes.set(name, box);
  }
  if (!chosen.has(option) && box.value !== text) box.value = text;
  return box;
}

function show() {
  for (const fold of /** @type {HTMLDetailsElement[]} */ (all("#upload details"))) {
    if (folds.get(fold.id)) fold.open = true;
  }
  for (const select of /** @type {HTMLSelectElement[]} */ (all("#upload select"))) {
    select.value = selected.get(select.name) ?? select.dataset.chosen ?? "";
    if (select.selectedIndex < 0) select.value = select.dataset.chosen ?? "";
    select.toggleAttribute("data-typed", select.value === TYPED);
  }
  for (const slot of all("#upload [data-box]")) {
    const box = boxFor(slot.dataset);
    mark(box, "placeholder", slot.dataset.example ?? "");
    if (box.parentElement === slot) continue;
    slot.replaceChildren(box);
    if (box === typingIn) box.focus({ preventScroll: true });
  }
}

/** @param {() => void} redraw called when a choice changes how the files are read */
export function startUploadFields(redraw) {
  /** @param {Event} event */
  const boxOf = (event) => /** @type {Box | null} */ (within(event, "#upload [data-box] > *"));
  whenRendered(show);
  document.addEventListener("focusin", (event) => {
    // While the box is out of the page, the focus only strays.
    if (!typingIn || typingIn.isConnected) typingIn = boxOf(event);
  });
  document.addEventListener("input", (event) => {
    const box = boxOf(event);
    if (box) chosen.set(box.name, box.value);
  });
  document.addEventListener("change", (event) => {
    const box = boxOf(event);
    if (box && box.name !== "title") redraw();
    const select = /** @type {HTMLSelectElement | null} */ (within(event, "#upload select"));
    if (!select) return;
    selected.set(select.name, select.value);
    show();
    const other = select.value === TYPED ? boxes.get(`${select.name}-typed`) : undefined;
    other?.focus();
    if (other && !other.value) return;
    chosen.set(select.name, other?.value ?? select.value);
    redraw();
  });
  document.addEventListener(
    "toggle",
    ({ target }) => {
      if (target instanceof HTMLDetailsElement && target.closest("#upload"))
        folds.set(target.id, target.open);
    },
    true,
  );
}
