// The URL is the only state. Controls change it, and the server draws whatever it says.
// Choices push a history entry, zooms replace it, and nothing else writes to the history.
(() => {
  const dgm = (window.dgm = { actions: {}, shown: null });
  const setProps = (id, props) => window.dash_clientside.set_props(id, props);
  let serial = 0;
  let size = null;
  let actorsOf = null;

  dgm.ask = () => {
    if (!size) return;
    document.body.classList.add("busy");
    setProps("request", { data: { query: location.search, ...size, serial: ++serial } });
  };

  dgm.open = (query, { replace = false } = {}) => {
    if (query === location.search) return;
    history[replace ? "replaceState" : "pushState"](null, "", query);
    dgm.ask();
  };

  // The server's tidy form of this URL once it has answered, so that mistakes in a link are not carried on.
  dgm.parameters = () =>
    new URLSearchParams(dgm.shown?.asked === location.search ? dgm.shown.query : location.search);

  dgm.change = (changes, options) => {
    const parameters = dgm.parameters();
    for (const [name, values] of Object.entries(changes)) {
      parameters.delete(name);
      for (const value of [values ?? []].flat()) parameters.append(name, value);
    }
    dgm.open(`?${parameters}`, options);
  };

  dgm.toggleActor = (code) => {
    const before = dgm.parameters().getAll("actor").filter(Boolean);
    const after = before.includes(code) ? before.filter((other) => other !== code) : [...before, code];
    const colours = new Map(Object.entries(dgm.shown?.colours ?? {}));
    const kept = after.filter((other) => colours.has(other)).map((other) => `${other}:${colours.get(other)}`);
    dgm.change({ actor: after.length ? after : "", colour: kept });
  };

  dgm.toast = (text) => {
    const toast = document.getElementById("toast");
    toast.textContent = text;
    clearTimeout(toast.timer);
    toast.timer = setTimeout(() => (toast.textContent = ""), 2600);
  };

  dgm.copy = async (text, done) => {
    try {
      await navigator.clipboard.writeText(text);
      dgm.toast(done);
    } catch {
      window.prompt("Copy this:", text); // browsers keep the clipboard from plain http pages
    }
  };
  dgm.actions.copyLink = () => dgm.copy(location.href, "Link copied");

  const reflect = () => {
    if (!dgm.shown) return;
    const { values, colours, query } = dgm.shown;
    const mark = (element, name, value) =>
      element.getAttribute(name) === String(value) || element.setAttribute(name, value);
    for (const control of document.querySelectorAll("[data-parameter]")) {
      control.value = values[control.dataset.parameter] ?? "";
    }
    for (const button of document.querySelectorAll("[data-actor]")) {
      mark(button, "aria-pressed", Object.hasOwn(colours, button.dataset.actor));
    }
    for (const link of document.querySelectorAll(".examples a")) mark(link, "aria-current", link.search === query);
  };

  window.dash_clientside = window.dash_clientside ?? {};
  window.dash_clientside.dgm = {
    shown(shown) {
      if (shown.serial !== serial) return; // a newer request is on its way
      // A link with a mistake stays as it came, so that reloading shows the same notice.
      if (shown.exact) history.replaceState(null, "", shown.query);
      dgm.shown = { ...shown, asked: location.search };
      document.title = shown.title;
      document.body.className = Object.keys(shown.flags).filter((flag) => shown.flags[flag]).join(" ");
      if (shown.actorsOf !== actorsOf) setProps("actors-of", { data: (actorsOf = shown.actorsOf) });
      reflect();
    },
    zoomed(layout) {
      const [from, to] = [0, 1].map((end) => layout?.[`xaxis.range[${end}]`]?.slice(0, 10));
      if (!from && !layout?.["xaxis.autorange"]) return;
      const before = serial;
      dgm.change({ from, to }, { replace: true });
      if (serial === before) dgm.ask(); // the same URL must give the same picture
    },
  };

  document.addEventListener("click", (event) => {
    const control = event.target.closest("[data-set], [data-action], [data-actor], [data-remove], [data-view]");
    if (!control) return;
    const { set, action, actor, remove } = control.dataset;
    if (set) dgm.change(JSON.parse(set));
    else if (action) dgm.actions[action](control);
    else if (actor ?? remove) dgm.toggleActor(actor ?? remove);
    else if (!(event.ctrlKey || event.metaKey || event.shiftKey)) {
      event.preventDefault();
      dgm.open(control.getAttribute("href"));
    }
  });

  document.addEventListener("change", ({ target }) => {
    if (target.dataset.parameter === "data") dgm.open(`?${new URLSearchParams({ data: target.value })}`);
  });

  // Enter in the search box picks the best match, once the list has caught up with the typing.
  let entered = null;
  const pickEntered = () => {
    const rows = document.querySelector("#matches .rows");
    if (entered === null || rows?.dataset.for !== entered) return;
    entered = null;
    rows.querySelector("[data-actor]").click();
    setProps("search", { value: "" });
  };
  document.addEventListener("keydown", (event) => {
    entered = event.target.id === "search" && event.key === "Enter" && event.target.value ? event.target.value : null;
    pickEntered();
  });

  window.addEventListener("popstate", dgm.ask);

  const resizes = new ResizeObserver(([{ contentRect: box }]) => {
    const first = !size;
    if (!box.width || (size && Math.abs(size.width - box.width) + Math.abs(size.height - box.height) < 8)) return;
    size = { width: Math.round(box.width), height: Math.round(box.height) };
    clearTimeout(resizes.timer);
    if (first) dgm.ask();
    else resizes.timer = setTimeout(dgm.ask, 120);
  });
  let box = null;
  new MutationObserver((changes) => {
    if (!box && (box = document.getElementById("chart-box"))) resizes.observe(box);
    if (changes.every(({ target }) => target.closest?.(".js-plotly-plot"))) return;
    reflect();
    pickEntered();
  }).observe(document.documentElement, { childList: true, subtree: true, attributeFilter: ["data-actor", "data-for"] });
})();
