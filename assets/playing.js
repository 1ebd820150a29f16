// The slider and the Play button, for charts that show one period at a time.
import { actions } from "./controls.js";
import { byId, inputById, mark, setProps, within } from "./dom.js";
import { edit, isBusy } from "./navigation.js";
import { isShown, listeners, page } from "./page.js";

const FRAME_MS = 450;

/** @type {string | null} what is being played; it stops when anything else is shown */
let played = null;
let frame = 0;
/** @type {number | null} where the slider has been dragged, and the chart not yet */
let dragged = null;

function subject() {
  return JSON.stringify([page.state?.data.name, page.state?.values.view, page.state?.deck.slide]);
}

/** @param {boolean} isOn */
function setPlaying(isOn) {
  played = isOn ? subject() : null;
  clearTimeout(frame);
  setProps("play", { children: isOn ? "Pause" : "Play" });
}

/** One request is in flight at a time, so that frames keep coming while the slider is dragged. */
function followSlider() {
  if (dragged === null || isBusy()) return;
  edit({ do: "choosePeriod", period: dragged }, { replace: true });
  dragged = null;
}

function nextFrame() {
  // The user may be on the way to another view; if not, the next answer brings the next frame.
  if (!isBusy()) edit({ do: "stepPeriod", by: 1 }, { replace: true });
}

function onShown() {
  clearTimeout(frame);
  const { period, range } = /** @type {Shown} */ (page.shown);
  if (dragged !== null) {
    followSlider();
  } else if (period && isShown("sliding")) {
    setProps("slider", { min: range[0], max: range[1], value: period.index });
    mark(byId("slider"), "aria-valuetext", period.words);
  }
  if (played === null) return;
  if (played === subject() && period && period.index < range[1]) frame = setTimeout(nextFrame, FRAME_MS);
  else setPlaying(false);
}

export function startPlaying() {
  actions.play = () => {
    if (!isShown("sliding")) return;
    setPlaying(played === null);
    if (played !== null) edit({ do: "startPlaying" });
  };
  document.addEventListener("input", (event) => {
    if (!within(event, "#slider")) return;
    dragged = Number(inputById("slider").value);
    setPlaying(false);
    followSlider();
  });
  window.addEventListener("popstate", () => played !== null && setPlaying(false));
  listeners.shown.push(onShown);
}
