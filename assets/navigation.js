// The URL is the only state. Controls change it, and the server draws whatever it says.
// Choices push a history entry, zooms and sliders replace it, and nothing else writes to the history.
window.dgm = Object.assign(window.dgm ?? {}, { shown: null });
(() => {
  const POLL_MS = 120;
  const PATIENCE_MS = 6000;
  let serial = 0;
  let size = null;
  let timer = null;
  let patience = PATIENCE_MS;
  let awaited = null; // the job behind the request in hand

  dgm.setProps = (id, props) => window.dash_clientside.set_props(id, props);
  dgm.announce = (name, detail) => document.dispatchEvent(new CustomEvent(`dgm:${name}`, { detail }));

  const measure = () => {
    const box = document.getElementById("chart-box");
    return box && { width: box.clientWidth, height: box.clientHeight };
  };

  const dress = () => {
    const parameters = new URLSearchParams(location.search);
    const on = (name) => ["1", "true"].includes(parameters.get(name));
    const { classList } = document.documentElement;
    classList.toggle("dark", parameters.get("theme") === "dark");
    classList.toggle("deck", parameters.has("slide") && parameters.has("deck"));
    classList.toggle("present", on("present") || classList.contains("deck"));
    classList.toggle("embed", on("embed"));
  };

  const wait = (activity, share) => {
    document.body.classList.add("waiting");
    document.getElementById("activity").textContent = `${activity}…`;
    const bar = document.getElementById("progress");
    if (share) bar.value = share;
    else bar.removeAttribute("value");
  };

  const letGo = () => {
    if (awaited) navigator.sendBeacon("cancel", awaited);
    awaited = null;
  };

  // Back to the last view that was drawn; without one, to the data set's first.
  dgm.actions = Object.assign(dgm.actions ?? {}, {
    cancel() {
      const data = new URLSearchParams(location.search).get("data") ?? "";
      const candidates = [dgm.shown?.asked, `?${new URLSearchParams({ data })}`, "?", "?data=simulated"];
      dgm.open(candidates.find((query) => query && query !== location.search));
    },
  });

  dgm.ask = (options = {}) => {
    if (!options.polling) letGo();
    dress();
    if (!(size = measure())) return;
    document.body.classList.add("busy");
    dgm.setProps("request", { data: { query: location.search, ...size, ...options, serial: ++serial } });
    clearTimeout(timer);
    timer = setTimeout(() => {
      patience = Math.min(patience * 1.5, 60000);
      wait("Waiting for the server");
      dgm.ask(options);
    }, patience);
    dgm.announce("asked");
  };

  dgm.open = (query, { replace = false, afresh = false } = {}) => {
    if (query === location.search && !afresh) return;
    history[replace ? "replaceState" : "pushState"](null, "", query);
    dgm.ask({ afresh });
  };

  // The server's tidy form of this URL once it has answered, so that a link's mistakes are not carried on.
  dgm.parameters = () => new URLSearchParams(dgm.shown?.asked === location.search ? dgm.shown.query : location.search);

  const changed = (parameters, changes) => {
    for (const [name, values] of Object.entries(changes)) {
      parameters.delete(name);
      for (const value of [values ?? []].flat()) parameters.append(name, value);
    }
    return `?${parameters}`;
  };
  dgm.linkWith = (changes) => changed(dgm.parameters(), changes);
  dgm.change = (changes, options) => dgm.open(dgm.linkWith(changes), options);

  // Another view altogether; the deck being built and the theme come along.
  dgm.visit = (query) => {
    const [now, next] = [dgm.parameters(), new URLSearchParams(query)];
    const carried = ["deck", "theme"].filter((name) => !next.has(name)).map((name) => [name, now.get(name)]);
    dgm.open(changed(next, Object.fromEntries(carried)));
  };

  const followSize = () => {
    const now = measure();
    if (size && Math.abs(size.width - now.width) + Math.abs(size.height - now.height) < 8) return;
    dgm.ask();
  };

  window.dash_clientside = Object.assign(window.dash_clientside ?? {}, {
    dgm: {
      shown(shown) {
        if (shown.serial !== serial) return; // a newer request is on its way
        clearTimeout(timer);
        patience = PATIENCE_MS;
        if (shown.pending) {
          awaited = shown.pending.key;
          wait(shown.pending.activity, shown.pending.share);
          timer = setTimeout(() => dgm.ask({ polling: true }), POLL_MS);
          return;
        }
        awaited = null;
        // A link with a mistake stays as it came, so that reloading shows the same notice.
        if (shown.exact) history.replaceState(null, "", shown.query);
        const before = dgm.shown;
        dgm.shown = { ...shown, asked: location.search };
        document.title = shown.title;
        document.body.className = Object.keys(shown.flags).filter((flag) => shown.flags[flag]).join(" ");
        dgm.announce("shown", before);
      },
    },
  });

  window.addEventListener("popstate", () => dgm.ask());
  window.addEventListener("pagehide", letGo);
  dress();

  let settling = null;
  const resizes = new ResizeObserver(() => {
    clearTimeout(settling);
    settling = setTimeout(followSize, size ? 60 : 0);
  });
  let box = null;
  new MutationObserver((changes) => {
    if (!box && (box = document.getElementById("chart-box"))) resizes.observe(box);
    const inChart = changes.every(({ target }) => target.closest?.(".js-plotly-plot"));
    if (box && !inChart) dgm.announce("rendered");
  }).observe(document.documentElement, { childList: true, subtree: true, attributeFilter: ["data-value", "data-for"] });
})();
