// Clicks, taps and drags in the chart. Plotly's own click needs a trace under the pointer, and misreads a tap.
import { reveal } from "./controls.js";
import { all, byId, inMode, within } from "./dom.js";
import { currentLink, edit } from "./navigation.js";
import { isShown, listeners, page } from "./page.js";

const DOUBLE_CLICK_MS = 330;
const SLOWEST_DOUBLE_CLICK_MS = 500;
const STILL_PIXELS = 8;
const NEAR_PIXELS = 13;
const TIE_PIXELS = 5;
const EXPLANATION_PIXELS = 240; // its heading and first lines

const chart = () => /** @type {PlotlyElement} */ (byId("chart"));

/** @param {Coordinate} value Plotly's dates have no zone, and are read here as UTC */
function asNumber(value) {
  if (typeof value === "number") return value;
  return Date.parse(`${value.length > 10 ? value.replace(" ", "T") : `${value}T00:00`}Z`);
}

/**
 * @param {number} position on the time axis
 * @returns {string} as a link would write it
 */
function asTime(position) {
  const isDated = typeof chart().layout?.xaxis?.range[0] === "string";
  return isDated ? new Date(position).toISOString().slice(0, 19) : String(Number(position.toPrecision(14)));
}

/**
 * Converts between the window's pixels and the values on a pair of axes.
 * @param {{ xaxis?: string, yaxis?: string }} axes as a trace names them
 */
function scalesOf({ xaxis = "x", yaxis = "y" }) {
  const box = all(`#chart .nsewdrag[data-subplot="${xaxis}${yaxis}"]`)[0]?.getBoundingClientRect();
  const [left = 0, right = 1] = chart().layout?.[`xaxis${xaxis.slice(1)}`]?.range.map(asNumber) ?? [];
  const [bottom = 0, top = 1] = chart().layout?.[`yaxis${yaxis.slice(1)}`]?.range.map(asNumber) ?? [];
  if (!box) return null;
  const [perX, perY] = [box.width / (right - left), box.height / (top - bottom)];
  return {
    box,
    /** @type {(event: PointerEvent) => [number, number]} */
    valuesAt: (event) => [left + (event.clientX - box.left) / perX, top - (event.clientY - box.top) / perY],
    /** @type {(event: PointerEvent, x: Coordinate, y: Coordinate) => [number, number]} in pixels */
    offset: (event, x, y) => [
      box.left + (asNumber(x) - left) * perX - event.clientX,
      box.top + (top - asNumber(y)) * perY - event.clientY,
    ],
  };
}

/**
 * @param {PointerEvent} event
 * @returns {Edit | null}
 */
function nearestPoint(event) {
  let [nearest, found] = [NEAR_PIXELS, /** @type {Edit | null} */ (null)];
  for (const trace of chart().data ?? []) {
    const [scales, does] = [trace.meta && scalesOf(trace), trace.meta?.do];
    if (!scales || !does) continue;
    for (const [at, value] of (trace.ids ?? []).entries()) {
      const distance = Math.hypot(
        ...scales.offset(event, trace.x[at] ?? Number.NaN, trace.y[at] ?? Number.NaN),
      );
      if (distance < nearest) [nearest, found] = [distance, { do: does, value }];
    }
  }
  return found;
}

/**
 * @param {PointerEvent} event
 * @returns {Edit | null} nothing if the pointer is on a point
 */
function nearestTie(event) {
  let [nearest, found] = [TIE_PIXELS, /** @type {Edit | null} */ (null)];
  for (const trace of chart().data ?? []) {
    const scales = trace.meta?.ties && scalesOf(trace);
    if (!scales) continue;
    const offsets = trace.x.map((x, at) => scales.offset(event, x, trace.y[at] ?? Number.NaN));
    const isOn = offsets.some(
      (offset, at) => Math.hypot(...offset) < (trace.marker?.size?.[at] ?? 0) / 2 + TIE_PIXELS,
    );
    if (isOn) return null;
    for (const [source, target] of trace.meta?.ties ?? []) {
      const [[x, y] = [0, 0], [toX, toY] = [0, 0]] = [offsets[source], offsets[target]];
      const [alongX, alongY] = [toX - x, toY - y];
      const share = Math.min(Math.max(-(x * alongX + y * alongY) / (alongX ** 2 + alongY ** 2), 0), 1);
      const distance = Math.hypot(x + share * alongX, y + share * alongY);
      if (distance < nearest)
        [nearest, found] = [
          distance,
          { do: "showPair", source: trace.ids?.[source], target: trace.ids?.[target] },
        ];
    }
  }
  return found;
}

/**
 * @param {PointerEvent} event
 * @returns {Edit | null}
 */
function meaningOf(event) {
  const [point, meta, scales] = [
    nearestTie(event) ?? nearestPoint(event),
    chart().layout?.meta,
    scalesOf({}),
  ];
  if (point || !meta || !scales) return point;
  const [x, y] = scales.valuesAt(event);
  if (meta.click === "row") {
    const value = meta.values[Math.round(y)];
    return value === undefined ? null : { do: meta.do, value };
  }
  const isInside = scales.box.left <= event.clientX && event.clientX <= scales.box.right;
  return isInside ? { do: "explainAt", x: asTime(x) } : null;
}

/** A slide, or a chart in someone's page, would have no way back. */
function canBeLeft() {
  return !inMode(".deck, .embed");
}

function watchClicks() {
  /** @type {PointerEvent | null} */
  let pressed = null;
  /** @type {{ event: PointerEvent, link: string, isDone: boolean } | null} */
  let first = null;
  let waiting = 0;
  /** @type {(one: PointerEvent, other: PointerEvent) => boolean} */
  const isNear = (one, other) =>
    Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY) < STILL_PIXELS;

  document.addEventListener("pointerdown", (event) => {
    pressed =
      event.button === 0 && within(event, "#chart") && !within(event, ".annotation:has(.cursor-pointer)")
        ? event
        : null;
  });
  document.addEventListener("pointerup", (event) => {
    const isClick = pressed && isNear(pressed, event);
    pressed = null;
    if (!isClick) return;
    if (
      first &&
      event.timeStamp - first.event.timeStamp < SLOWEST_DOUBLE_CLICK_MS &&
      isNear(first.event, event)
    ) {
      clearTimeout(waiting);
      if (isShown("zoomed") && !inMode(".deck")) zoomOut(first.isDone ? first.link : null);
      first = null;
      return;
    }
    const click = { event, link: currentLink(), isDone: false };
    const change = canBeLeft() ? meaningOf(event) : null;
    first = click;
    if (!change) return;
    // This may be half of a double click: wait, unless acting at once could do no harm.
    const mustWait = isShown("zoomed") || !["explainAt", "toggleActor"].includes(change.do);
    const act = () => {
      click.isDone = true;
      edit(change);
      reveal(byId("figure"));
    };
    clearTimeout(waiting);
    if (mustWait) waiting = setTimeout(act, DOUBLE_CLICK_MS);
    else edit(change);
  });
}

/** @param {string | null} before the link, if a slow double click's first half has already changed it */
function zoomOut(before) {
  if (before !== null) edit({ do: "restore", value: before }, { replace: true });
  edit({ do: "set", values: { from: null, to: null } }, { replace: before !== null });
}

/** @param {PlotlyElement} element */
function watchPlotly(element) {
  element.on("plotly_clickannotation", ({ annotation }) => {
    if (!canBeLeft()) return;
    if (annotation.name) edit({ do: "adjust", value: annotation.name });
    else edit({ do: "explainAt", x: asTime(asNumber(annotation.x)) });
  });
  element.on("plotly_relayout", (changes) => {
    const [start, end] = [changes["xaxis.range[0]"], changes["xaxis.range[1]"]];
    if (start === undefined || end === undefined || inMode(".deck")) return;
    delete page.drawn.figure; // drawn afresh even if the link stays: the same link must give the same picture
    edit({ do: "zoom", start: asTime(asNumber(start)), end: asTime(asNumber(end)) });
  });
}

/** @param {Shown | null} before an explanation opens below the chart, so its first lines are brought into sight */
function revealExplanation(before) {
  const isNew = !before?.flags.includes("explaining") || before.period?.index !== page.shown?.period?.index;
  if (!before || !isNew || !isShown("explaining")) return;
  if (isShown("digesting") && byId("digest").getBoundingClientRect().top >= 0) return; // that explains it
  requestAnimationFrame(() => {
    const hidden = byId("details").getBoundingClientRect().top + EXPLANATION_PIXELS - innerHeight;
    if (hidden > 0) window.scrollBy({ top: hidden });
  });
}

export function startGestures() {
  let isWatching = false;
  watchClicks();
  listeners.shown.push(revealExplanation, () => {
    if (isWatching || !chart().layout) return;
    isWatching = true;
    watchPlotly(chart());
  });
}
