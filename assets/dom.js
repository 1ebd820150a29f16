// Small helpers for the page's elements.

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`The page has no #${id}`);
  return element;
}

/** @param {string} id of a text box */
export function inputById(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/** @param {string} id */
export function dialogById(id) {
  return /** @type {HTMLDialogElement} */ (byId(id));
}

/**
 * @param {string} selector
 * @returns {HTMLElement[]}
 */
export function all(selector) {
  return [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(selector))];
}

/**
 * The event's target, or its nearest ancestor, that matches.
 * @param {Event} event
 * @param {string} selector
 * @returns {HTMLElement | null}
 */
export function within(event, selector) {
  return event.target instanceof Element ? event.target.closest(selector) : null;
}

/**
 * Like `mark`, this leaves alone what is right already, so that nothing is painted or announced again.
 * @param {string} id
 * @param {string} text
 */
export function write(id, text) {
  const element = document.getElementById(id);
  if (element && element.textContent !== text) element.textContent = text;
}

/**
 * @param {Element} element
 * @param {string} name of an attribute
 * @param {string | boolean} value
 */
export function mark(element, name, value) {
  if (element.getAttribute(name) !== String(value)) element.setAttribute(name, String(value));
}

/**
 * Whatever Dash renders is changed through Dash.
 * @param {string} id
 * @param {object} props
 */
export function setProps(id, props) {
  window.dash_clientside.set_props(id, props);
}

/**
 * @param {string} id of a progress bar
 * @param {number} [share] unknown if 0 or missing
 */
export function setProgress(id, share) {
  if (share) byId(id).setAttribute("value", String(share));
  else byId(id).removeAttribute("value");
}

/** @param {string} selector of the root's classes, such as ".present, .embed" */
export function inMode(selector) {
  return document.documentElement.matches(selector);
}

/** @returns {Promise<void>} */
export function afterPaint() {
  return new Promise((resume) => {
    if (document.hidden) resume();
    else requestAnimationFrame(() => setTimeout(resume));
  });
}

/** @param {() => void} listener called whenever Dash has rendered anything */
export function whenRendered(listener) {
  const observer = new MutationObserver((changes) => {
    const isInChart = changes.every(({ target }) => target instanceof Element && target.closest("#chart"));
    if (!isInChart && document.getElementById("page")) listener();
  });
  const attributeFilter = ["data-value", "data-for", "value"];
  observer.observe(document.documentElement, { childList: true, subtree: true, attributeFilter });
}
