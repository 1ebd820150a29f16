// Steps through the slides of an offline file. It is inlined in offline.html, after Plotly.

const STEPS = new Map([
  ...["ArrowRight", "ArrowDown", "PageDown", " "].map((key) => /** @type {const} */ ([key, 1])),
  ...["ArrowLeft", "ArrowUp", "PageUp"].map((key) => /** @type {const} */ ([key, -1])),
]);
const SWIPE_PIXELS = 60;

/** @type {{ wide: Figure[], upright: Figure[], config: object }} each chart is laid out for both stages */
const charts = JSON.parse(document.getElementById("charts")?.textContent ?? "");
const stage = /** @type {HTMLElement} */ (document.querySelector("main"));
const slides = [...document.querySelectorAll("section")];
const upright = matchMedia("(max-aspect-ratio: 4/5)");

function current() {
  return Math.min(Math.max(Number.parseInt(location.hash.slice(1), 10) || 1, 1), slides.length);
}

/** @param {number} number of a slide, from 1 */
function go(number) {
  if (number >= 1 && number <= slides.length) location.replace(`#${number}`);
}

function show() {
  const at = current() - 1;
  for (const [index, slide] of slides.entries()) slide.hidden = index !== at;
  const counter = document.querySelector("nav span");
  if (counter) counter.textContent = `${at + 1} / ${slides.length}`;
  const scale = Math.min(innerWidth / stage.offsetWidth, innerHeight / stage.offsetHeight);
  stage.style.transform = `translate(-50%, -50%) scale(${scale})`;
  const chart = /** @type {HTMLElement} */ (slides[at]?.querySelector(".chart"));
  const { data, layout } = /** @type {Figure} */ ((upright.matches ? charts.upright : charts.wide)[at]);
  const dragging = matchMedia("(pointer: coarse)").matches ? { dragmode: false } : {};
  const size = { width: chart.clientWidth, height: chart.clientHeight };
  Plotly.react(chart, data, { ...layout, ...dragging, ...size }, charts.config);
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const step = STEPS.get(event.key);
  if (event.key === "f") document.documentElement.requestFullscreen();
  else if (event.key === "Home") go(1);
  else if (event.key === "End") go(slides.length);
  else if (step) go(current() + step);
  else return;
  event.preventDefault();
}

let touchedAt = 0;
addEventListener("touchstart", ({ touches }) => {
  touchedAt = touches[0]?.clientX ?? 0;
});
addEventListener("touchend", ({ changedTouches }) => {
  const moved = (changedTouches[0]?.clientX ?? touchedAt) - touchedAt;
  if (Math.abs(moved) > SWIPE_PIXELS && visualViewport?.scale === 1) go(current() - Math.sign(moved));
});
document.getElementById("previous")?.addEventListener("click", () => go(current() - 1));
document.getElementById("next")?.addEventListener("click", () => go(current() + 1));
addEventListener("keydown", onKey);
addEventListener("hashchange", show);
addEventListener("resize", show);
show();
