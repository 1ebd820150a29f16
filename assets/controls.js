// Controls carry data-* attributes (dgm/web/page/controls.py): an edit for the server, or an action for here.
import { all, byId, mark, whenRendered, within } from "./dom.js";
import { edit } from "./navigation.js";
import { listeners, page } from "./page.js";

/** @type {Record<string, (data: DOMStringMap) => unknown>} each module adds its own */
export const actions = {
  closeDialog: () =>
    /** @type {HTMLDialogElement | null} */ (document.querySelector("dialog[open]"))?.close(),
  skip: ({ to = "" }) => byId(to).focus(),
};

/** @param {MouseEvent} event */
function onClick(event) {
  if (!within(event, ".menu summary")) for (const menu of all(".menu[open]")) menu.removeAttribute("open");
  const control = within(event, "[data-edit], [data-action]");
  if (!control) return;
  const data = control.dataset;
  // The second half of a double click would land on whatever has moved under the pointer.
  if ("once" in data && event.detail > 1) return;
  if (control.matches("a")) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
  }
  if (data.action) actions[data.action]?.(data);
  else if (data.edit) edit(JSON.parse(data.edit));
  if (data.reveal) reveal(byId(data.reveal));
}

/** @param {HTMLElement} element brought into view, unless its top is there already */
export function reveal(element) {
  const { top } = element.getBoundingClientRect();
  if (top < 0) window.scrollBy({ top: top - innerHeight / 4 });
  else if (top > innerHeight * 0.8) element.scrollIntoView({ block: "center" });
}

function showState() {
  if (!page.state) return;
  const { values, disabled, links } = page.state;
  for (const control of all("[data-holds]")) {
    const { holds = "", value = "" } = control.dataset;
    mark(control, "aria-pressed", values[holds]?.includes(value) ?? false);
    control.toggleAttribute("disabled", holds in disabled);
  }
  for (const link of all(".examples a"))
    mark(link, "aria-current", link.getAttribute("href") === links.share);
  mark(byId("open-full"), "href", links.full);
}

/** Redrawing replaces controls; the keyboard's place passes to the new one of the same name. */
function keepFocus() {
  /** @type {{ target: Element, around: Element | null | undefined } | null} */
  let focused = null;
  /** @param {Element} element */
  const nameOf = (element) => element.id || element.getAttribute("aria-label") || element.textContent;
  document.addEventListener("focusin", ({ target }) => {
    if (target instanceof Element) focused = { target, around: target.parentElement?.closest("div[id]") };
  });
  whenRendered(() => {
    if (!focused?.around || focused.target.isConnected || document.activeElement !== document.body) return;
    const name = nameOf(focused.target);
    const candidates = all(`#${focused.around.id} :is(button, select, input):enabled`);
    (candidates.find((other) => nameOf(other) === name) ?? candidates[0])?.focus({ preventScroll: true });
  });
}

export function startControls() {
  document.addEventListener("click", onClick);
  listeners.state.push(showState);
  whenRendered(showState);
  keepFocus();
}
