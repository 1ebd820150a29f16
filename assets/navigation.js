// The URL is the only state. Controls change it, and the server draws whatever it says.
// Choices push a history entry, zooms and sliders replace it, and nothing else writes to the history.
window.dgm = Object.assign(window.dgm ?? {}, { shown: null });
(() => {
  const POLL_MS = 120;
  const PROMPT_MS = 50;
  const STALE_MS = 250;
  const RETRY_MS = 1500;
  let request = null; // the one in hand; an answer to any other is dropped
  let size = null;
  let drawn = {};
  let timer = null;
  let fading = null;
  const parts = {};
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

  const afterPaint = () => new Promise((resume) => (document.hidden ? resume() : requestAnimationFrame(() => setTimeout(resume))));

  // The chart and its words are painted first; the parts that Dash renders follow a frame later.
  const show = async (page, own) => {
    const { shown } = page;
    clearTimeout(fading);
    awaited = fading = null;
    // A link with a mistake stays as it came, so that reloading shows the same notice.
    if (shown.exact && shown.query !== location.search) history.replaceState(null, "", shown.query);
    const before = dgm.shown;
    dgm.shown = { ...shown, asked: location.search };
    document.body.className = ["settling", ...Object.keys(shown.flags).filter((flag) => shown.flags[flag])].join(" ");
    for (const [id, text] of Object.entries(page.texts)) dgm.write(id, text);
    drawn = page.drawn;
    if (page.figure) await dgm.plot(page.figure, size);
    await afterPaint();
    for (const [id, children] of Object.entries(page.parts)) {
      const text = JSON.stringify(children);
      if (text !== parts[id]) dgm.setProps(id, { children });
      parts[id] = text;
    }
    if (own !== request) return;
    document.title = shown.title;
    dgm.announce("shown", before);
    await afterPaint();
    if (own === request && !followSize()) document.body.classList.remove("settling");
  };

  dgm.ask = async ({ polling = false, afresh = false } = {}) => {
    if (!polling) letGo();
    dress();
    if (!(size = measure())) return;
    clearTimeout(timer);
    request?.abort();
    const own = (request = new AbortController());
    if (afresh) drawn = {};
    const body = JSON.stringify({ query: location.search, ...size, drawn, polling });
    const answer = fetch("view", { method: "POST", headers: { "Content-Type": "application/json" }, body, signal: own.signal });
    document.body.classList.add("busy");
    // Not at once: an answer that comes promptly should not make the chart blink.
    fading ??= setTimeout(() => document.body.classList.add("stale"), STALE_MS);
    // The controls answer the click themselves only if the chart is not about to: one repaint is quicker than two.
    setTimeout(() => own === request && document.body.matches(".busy") && dgm.announce("asked"), PROMPT_MS);
    let page;
    try {
      const response = await answer;
      page = response.ok ? await response.json() : { trouble: `The server answered ${response.status}; trying again` };
    } catch {
      page = { trouble: "Waiting for the server" };
    }
    if (page.figure) await dgm.plotlyLoaded;
    if (own !== request) return;
    if (page.shown) return show(page, own);
    awaited = page.pending?.key;
    wait(page.trouble ?? page.pending.activity, page.pending?.share);
    timer = setTimeout(() => dgm.ask({ polling: true }), page.trouble ? RETRY_MS : POLL_MS);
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
    const moved = !size || Math.abs(size.width - now.width) + Math.abs(size.height - now.height) > 3;
    if (moved) dgm.ask();
    return moved;
  };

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
