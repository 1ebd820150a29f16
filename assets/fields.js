// Boxes and lists that each hold one of the link's parameters. What the user typed is never overwritten.
import { all, mark, setProps, whenRendered, within, write } from "./dom.js";
import { edit } from "./navigation.js";
import { listeners, page } from "./page.js";

const TYPING_MS = 200;
const FIELDS = ":is(input, select)[id^=field-]";

/** @typedef {HTMLInputElement | HTMLSelectElement} Field */

/** @type {Map<string, { text: string, refusal?: string }>} by parameter: what the link does not hold (yet) */
const typed = new Map();
let typing = 0;

/** @param {string} name */
function valueInLink(name) {
  return page.state?.values[name]?.at(-1) ?? "";
}

/**
 * Tab selects a box's text. Rewriting it then would lose the selection, and the typing would be appended.
 * @param {HTMLInputElement} box
 */
function isAboutToBeTypedOver(box) {
  const isSelected = box.value !== "" && box.selectionStart === 0 && box.selectionEnd === box.value.length;
  return isSelected && box === document.activeElement;
}

function showFields() {
  if (!page.state) return;
  const { disabled, placeholders, data } = page.state;
  for (const field of /** @type {Field[]} */ (all(FIELDS))) {
    const own = typed.get(field.name);
    const value = own?.text ?? valueInLink(field.name);
    if (field instanceof HTMLSelectElement) {
      showOption(field, value, field.name === "data" ? data.title : value);
    } else {
      const hint = field.name === "find" ? page.shown?.filterHint : placeholders[field.name];
      mark(field, "placeholder", hint ?? "");
      if (field.value !== value && !isAboutToBeTypedOver(field)) setProps(field.id, { value });
    }
    field.disabled = field.name in disabled;
    mark(field, "aria-invalid", Boolean(own?.refusal));
  }
  for (const remark of all("[id^=field-][id$=-remark]")) {
    const name = remark.id.slice("field-".length, -"-remark".length);
    write(remark.id, typed.get(name)?.refusal ?? disabled[name] ?? "");
  }
}

/**
 * A link may hold what the list does not offer: an upload, or a bin width of its own.
 * @param {HTMLSelectElement} select
 * @param {string} value
 * @param {string} label
 */
function showOption(select, value, label) {
  const extra = [...select.options].find((option) => "extra" in option.dataset);
  if (extra && (extra.value !== value || extra.text !== label)) extra.remove();
  if (![...select.options].some((option) => option.value === value)) {
    select.appendChild(new Option(label, value)).dataset.extra = "";
  }
  select.value = value;
}

/** @param {Field} field */
async function commit(field) {
  clearTimeout(typing);
  const { name, value: text } = field;
  typed.set(name, { text });
  const isList = field instanceof HTMLSelectElement;
  const change =
    name === "data"
      ? { do: "visit", value: `?data=${encodeURIComponent(text)}` }
      : { do: "type", name, text };
  const { is_refused, message } = await edit(change, { quiet: !isList, replace: name === "find" });
  if (typed.get(name)?.text !== text) return; // the user has typed on
  if (is_refused && !isList) typed.set(name, { text, refusal: message });
  else typed.delete(name);
  if (name === "data") typed.clear();
  showFields();
}

/** Drops what has not reached the link, as when the user goes Back or cancels. */
export function forgetTyping() {
  clearTimeout(typing);
  typed.clear();
  showFields();
}

export function startFields() {
  /** @param {Event} event */
  const fieldOf = (event) => /** @type {Field | null} */ (within(event, FIELDS));
  document.addEventListener("change", (event) => {
    const field = fieldOf(event);
    if (field) commit(field);
  });
  document.addEventListener(
    "input",
    (event) => {
      const field = fieldOf(event);
      if (!field) return;
      const { name, value: text } = field;
      typed.set(name, { text });
      clearTimeout(typing);
      if (name === "find")
        typing = setTimeout(() => edit({ do: "type", name, text }, { replace: true }), TYPING_MS);
    },
    { capture: true }, // before Dash renders the keystroke
  );
  document.addEventListener("focusout", (event) => {
    const field = fieldOf(event);
    if (field && field.value.trim() === valueInLink(field.name)) typed.delete(field.name);
    if (field) showFields();
  });
  window.addEventListener("popstate", forgetTyping);
  listeners.state.push(showFields);
  whenRendered(showFields);
}
