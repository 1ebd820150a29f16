// Clicking and zooming in the chart, and stepping through periods.
window.dgm = window.dgm ?? {};
dgm.actions = dgm.actions ?? {};
(() => {
  const FRAME_MS = 450;
  const DOUBLE_CLICK_MS = 330;
  const asDate = (x) => (typeof x === "string" ? x.replace(" ", "T").slice(0, 13) : String(Number(x.toPrecision(14))));
  const explain = (x) => dgm.change({ at: asDate(x), find: null, page: null });

  const exploring = () => !document.documentElement.matches(".deck");

  const loaded = new Promise((resolve) => (window.Plotly ? resolve() : document.getElementById("plotly").addEventListener("load", resolve)));
  let wired = false;
  let clicked = null;
  let before = null; // the period chosen before the last click, and when that was

  // Each figure says in layout.meta what a click means.
  const wire = (chart) => {
    wired = true;
    chart.on("plotly_click", ({ points: [point], event }) => {
      const { click, codes } = chart.layout.meta ?? {};
      if (!exploring() || event?.detail > 1) return;
      before = { at: dgm.parameters().get("at"), time: performance.now() };
      // In a zoomed chart this may be half of the double click that zooms out.
      clearTimeout(clicked);
      if (click === "period") clicked = setTimeout(() => explain(point.x), dgm.shown.flags.zoomed ? DOUBLE_CLICK_MS : 0);
      else if (click === "row") dgm.showActor(codes[point.y]);
      else if (click === "point") dgm.toggleActor(point.id);
    });
    chart.on("plotly_clickannotation", ({ annotation }) => exploring() && explain(annotation.x));
    chart.on("plotly_relayout", (layout) => {
      const [from, to] = [0, 1].map((end) => layout[`xaxis.range[${end}]`]).map((x) => (x === undefined ? null : asDate(x)));
      // Drawn afresh even if the URL stays as it is: the same URL must give the same picture.
      if (!from && !layout["xaxis.autorange"]) return;
      // On a busy computer the first half of a double click may already have chosen a period.
      clearTimeout(clicked);
      const undo = !from && before && performance.now() - before.time < 5 * DOUBLE_CLICK_MS ? { at: before.at } : {};
      dgm.change({ from, to, ...undo }, { replace: true, afresh: true });
    });
  };

  dgm.plotlyLoaded = loaded;
  dgm.plot = ({ data, layout, config }, size) => {
    const chart = document.getElementById("chart");
    const drawing = Plotly.react(chart, data, { ...layout, ...size }, config);
    if (!wired) wire(chart);
    return drawing;
  };

  document.addEventListener("click", ({ target }) => {
    const chart = target.closest("#chart");
    const label = chart?.layout?.meta?.click === "row" && target.closest(".ytick");
    if (label) dgm.showActor(chart.layout.meta.codes[[...chart.querySelectorAll(".ytick")].indexOf(label)]);
  });

  const position = () => {
    const at = dgm.parameters().get("at");
    return at?.startsWith("@") ? Number(at.slice(1)) : dgm.shown.period.index;
  };
  const goTo = (index, options) => dgm.change({ at: `@${index}`, find: null, page: null }, options);

  dgm.stepPeriod = (step) => {
    const { first, last } = dgm.shown.period;
    const begun = dgm.parameters().has("at") || dgm.shown.flags.sliding;
    goTo(Math.min(Math.max(position() + (begun ? step : 0), first), last), { replace: begun });
  };
  dgm.nextMarker = () => {
    const { markers } = dgm.shown.period;
    const after = dgm.parameters().has("at") ? position() : -1;
    if (markers.length) goTo(markers.find((marker) => marker > after) ?? markers[0]);
    else dgm.toast("This fit has no markers");
  };

  let playing = false;
  let frame = null;
  const setPlaying = (on) => {
    playing = on;
    clearTimeout(frame);
    dgm.setProps("play", { children: on ? "Pause" : "Play" });
  };
  dgm.actions.play = () => {
    if (!dgm.shown.flags.sliding) return;
    setPlaying(!playing);
    const { first, last } = dgm.shown.period;
    if (playing) goTo(position() < last ? position() + 1 : first);
  };
  dgm.actions.explain = () => dgm.change({ view: null, at: `@${position()}` });

  // While the slider is dragged, one request is in flight at a time, so that frames keep coming.
  let dragged = null;
  const followSlider = () => {
    if (dragged === null || document.body.matches(".busy")) return;
    goTo(dragged, { replace: true });
    dragged = null;
  };
  document.addEventListener("input", ({ target }) => {
    if (target.id !== "slider") return;
    setPlaying(false);
    dragged = Number(target.value);
    followSlider();
  });

  document.addEventListener("dgm:shown", ({ detail: before }) => {
    const { period, flags } = dgm.shown;
    if (dragged !== null) followSlider();
    else if (flags.sliding) {
      dgm.setProps("slider", { min: period.first, max: period.last, value: period.index });
      document.getElementById("slider").setAttribute("aria-valuetext", period.words);
    }
    clearTimeout(frame);
    if (playing && flags.sliding && period.index < period.last) frame = setTimeout(() => dgm.stepPeriod(1), FRAME_MS);
    else if (playing) setPlaying(false);

    // An explanation opens below the chart: bring its first lines into sight.
    if (flags.explaining && before && (!before.flags.explaining || before.period.index !== period.index)) {
      requestAnimationFrame(() => {
        const hidden = document.getElementById("details").getBoundingClientRect().top + 240 - innerHeight;
        if (hidden > 0) window.scrollBy({ top: hidden });
      });
    }
  });
})();
