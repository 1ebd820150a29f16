// The keys listed in dgm/web/page/help.py.
import { actions } from "./controls.js";
import { stepSlide } from "./decks.js";
import { all, dialogById, inMode, within } from "./dom.js";
import { edit, switchTheme } from "./navigation.js";
import { isShown, page } from "./page.js";
import { openPane } from "./panes.js";

/** @typedef {Record<string, (event: KeyboardEvent) => unknown>} Keys */

/**
 * @param {string} name
 * @param {string} selector of what gets the focus
 */
function focusPane(name, selector) {
  openPane(name);
  all(selector)[0]?.focus();
}

function onEscape() {
  const [menu] = all(".menu[open]");
  if (menu) menu.removeAttribute("open");
  else if (inMode(".present:not(.embed)")) edit({ do: "stopPresenting" });
  else if (isShown("explaining") && !inMode(".embed")) edit({ do: "set", values: { at: null } });
}

/** @param {number} by */
function stepPeriod(by) {
  edit({ do: "stepPeriod", by }, { replace: Boolean(page.shown?.period) });
}

/** @type {Keys} */
const ANYWHERE = {
  "?": () => dialogById("keys").showModal(),
  c: () => actions.copyLink?.({}),
  d: switchTheme,
  f: () =>
    document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen(),
  p: () => inMode(".embed") || edit({ do: inMode(".present") ? "stopPresenting" : "present" }),
  Escape: onEscape,
};

/** @type {Keys} */
const IN_A_DECK = {
  ...Object.fromEntries(["ArrowRight", "ArrowDown", "PageDown", " "].map((key) => [key, () => stepSlide(1)])),
  ...Object.fromEntries(["ArrowLeft", "ArrowUp", "PageUp"].map((key) => [key, () => stepSlide(-1)])),
  Home: () => edit({ do: "showSlide", number: 1 }, { replace: true }),
  End: () => edit({ do: "showSlide", number: page.state?.deck.slides }, { replace: true }),
};

/** @type {Keys} */
const IN_A_VIEW = {
  "/": () => focusPane("actors", "#search"),
  s: () => focusPane("settings", "[data-pane=settings]"),
  a: ({ repeat }) => repeat || actions[page.state?.deck.edited ? "saveSlide" : "addSlide"]?.({}),
  "[": () => stepPeriod(-1),
  "]": () => stepPeriod(1),
  m: () => edit({ do: "nextMarker" }),
  k: () => actions.play?.({}),
  ...Object.fromEntries([..."123456789"].map((key, at) => [key, () => all(".views .switch")[at]?.click()])),
};

/** @param {KeyboardEvent} event */
function onKey(event) {
  // Some keyboards need AltGr or Option for the brackets.
  const isModified = event.metaKey || ((event.ctrlKey || event.altKey) && !"[]".includes(event.key));
  if (!page.state || isModified || event.defaultPrevented || document.querySelector("dialog[open]")) return;
  const field = within(event, "input:not([type=range]), textarea, select");
  if (field) {
    if (event.key === "Escape") field.blur();
    return;
  }
  if (event.key === " " && within(event, "button")) return;
  const own = inMode(".deck") ? IN_A_DECK : inMode(".embed") ? {} : IN_A_VIEW;
  const act = ANYWHERE[event.key] ?? own[event.key];
  if (!act) return;
  event.preventDefault();
  act(event);
}

export function startKeys() {
  actions.showKeys = () => dialogById("keys").showModal();
  document.addEventListener("keydown", onKey);
}
