// Controls carry data-* attributes (dgm/web/page/controls.py). They change the URL, and show what it says.
window.dgm = window.dgm ?? {};
dgm.actions = dgm.actions ?? {};
(() => {
  const TYPING_MS = 200;
  const all = (selector) => document.querySelectorAll(selector);
  const mark = (element, name, value) => element.getAttribute(name) === `${value}` || element.setAttribute(name, value);
  const write = (id, text) => {
    const element = document.getElementById(id);
    if (element && element.textContent !== text) element.textContent = text;
  };
  dgm.write = write;

  dgm.toast = (text) => {
    write("toast", text);
    clearTimeout(dgm.toast.timer);
    dgm.toast.timer = setTimeout(() => write("toast", ""), 2500 + 40 * text.length);
  };

  // Actors. Those that stay keep their colours.
  const chosen = () => dgm.parameters().getAll("actor").filter(Boolean);
  const choose = (actors, more) => {
    const colours = new Map(Object.entries(dgm.shown?.colours ?? {}));
    const kept = actors.filter((code) => colours.has(code)).map((code) => `${code}:${colours.get(code)}`);
    dgm.change({ actor: actors.length ? actors : "", colour: kept, of: null, ...more });
  };
  const toggled = (values, value) => (values.includes(value) ? values.filter((other) => other !== value) : [...values, value]);
  dgm.toggleActor = (code) => choose(toggled(chosen(), code));
  dgm.showActor = (code) => {
    const leaving = dgm.parameters().has("view") ? { view: null, find: null, page: null } : {};
    choose([...new Set([...chosen(), code])], leaving);
    window.scrollTo({ top: 0 });
  };

  // The pane beside the chart.
  let pane = "actors";
  const filled = {};
  const fillPane = () => {
    mark(document.querySelector(".side"), "data-open", pane);
    for (const tab of all("[data-pane]")) mark(tab, "aria-pressed", tab.dataset.pane === pane);
    const wanted = dgm.shown?.panes[pane];
    if (wanted === undefined || wanted === filled[pane] || document.documentElement.matches(".present, .embed")) return;
    dgm.setProps(`${pane}-of`, { data: (filled[pane] = wanted) });
  };
  dgm.openPane = (name) => {
    pane = name;
    fillPane();
  };

  Object.assign(dgm.actions, {
    removeActor: ({ code }) => dgm.toggleActor(code),
    showActor: ({ code }) => dgm.showActor(code),
    openPane: ({ pane }) => dgm.openPane(pane),
    switchTheme: () => dgm.change({ theme: dgm.parameters().get("theme") === "dark" ? null : "dark" }),
    showKeys: () => document.getElementById("keys").showModal(),
    closeDialog: () => document.querySelector("dialog[open]")?.close(),
  });

  const reflect = (fields) => {
    fillPane();
    if (!dgm.shown) {
      document.getElementById("field-data").value = dgm.parameters().get("data") ?? "";
      return;
    }
    const { defaults, placeholders = {}, whyNot = {}, query } = dgm.shown;
    const parameters = dgm.parameters();
    const valueOf = (name) => parameters.getAll(name).at(-1) ?? defaults[name] ?? "";
    for (const select of all("select[id^=field-]")) {
      const value = valueOf(select.name);
      // A link may hold what the list does not offer: an upload, or a bin width of its own.
      const extra = select.querySelector("[data-extra]");
      const label = select.name === "data" ? (dgm.shown.dataTitle ?? "Not available") : value;
      if (extra && (extra.value !== value || extra.text !== label)) extra.remove();
      if (![...select.options].some((option) => option.value === value)) {
        select.appendChild(new Option(label, value)).dataset.extra = "";
      }
      select.value = value;
    }
    for (const input of all("input[id^=field-]")) {
      mark(input, "placeholder", placeholders[input.name] ?? "");
      const typing = input === document.activeElement && input.dataset.typing;
      if (!typing && (fields || !input.dataset.filled) && input.value !== valueOf(input.name)) {
        dgm.setProps(input.id, { value: valueOf(input.name) });
      }
      input.dataset.filled = "1";
    }
    for (const tick of all("[data-toggle]")) {
      mark(tick, "aria-pressed", parameters.getAll(tick.dataset.toggle).includes(tick.dataset.value));
    }
    for (const choice of all("[data-holds]")) mark(choice, "aria-pressed", valueOf(choice.dataset.holds) === choice.dataset.value);
    for (const link of all(".examples a")) mark(link, "aria-current", link.search === query);
    for (const tick of all("[data-toggle=smooth]")) tick.disabled = Boolean(whyNot.smooth);
    write("why-not-smooth", whyNot.smooth ?? "");
    mark(document.getElementById("open-full"), "href", dgm.linkWith({ embed: null }));
  };

  document.addEventListener("click", (event) => {
    for (const menu of all(".menu[open]")) if (!event.target.closest(".menu summary")) menu.open = false;
    const control = event.target.closest("[data-set], [data-action], [data-toggle], [data-view]");
    if (!control) return;
    const { set, action, toggle, value, reveal } = control.dataset;
    if (set) dgm.change(JSON.parse(set));
    else if (action) dgm.actions[action](control.dataset);
    else if (toggle === "actor") dgm.toggleActor(value);
    else if (toggle) dgm.change({ [toggle]: toggled(dgm.parameters().getAll(toggle), value) });
    else if (!(event.ctrlKey || event.metaKey || event.shiftKey)) {
      event.preventDefault();
      dgm.visit(control.getAttribute("href"));
    }
    if (reveal) document.getElementById(reveal).scrollIntoView({ block: "center" });
  });

  // What no longer applies once a field has changed.
  const OUTDATES = { level: ["actor", "colour", "of"], period: ["find", "page"], method: ["smooth"], find: ["page"] };
  const commit = (field, options) => {
    const outdated = (OUTDATES[field.name] ?? []).map((name) => [name, null]);
    const value = field.value.trim() || null;
    if (value !== dgm.parameters().get(field.name)) dgm.change({ ...Object.fromEntries(outdated), [field.name]: value }, options);
  };
  document.addEventListener("change", ({ target }) => {
    if (!target.id.startsWith("field-")) return;
    delete target.dataset.typing;
    if (target.name === "data") dgm.visit(`?${new URLSearchParams({ data: target.value })}`);
    else commit(target);
  });
  document.addEventListener("input", ({ target }) => {
    if (!target.matches("input[id^=field-]")) return;
    target.dataset.typing = "1";
    clearTimeout(commit.timer);
    if (target.name === "find") commit.timer = setTimeout(() => commit(target, { replace: true }), TYPING_MS);
  });

  // Enter in the search box picks the best match, once the list has caught up with the typing.
  let entered = null;
  const pickEntered = () => {
    const rows = document.querySelector("#matches .rows");
    if (entered === null || rows?.dataset.for !== entered) return;
    entered = null;
    rows.querySelector("[data-toggle]").click();
    dgm.setProps("search", { value: "" });
  };
  document.addEventListener("keydown", (event) => {
    entered = event.target.id === "search" && event.key === "Enter" && event.target.value ? event.target.value : null;
    pickEntered();
  });

  // Redrawing replaces buttons; the keyboard's place passes to the new one of the same name.
  let focused = null;
  const nameOf = (element) => element.getAttribute("aria-label") ?? element.textContent;
  document.addEventListener("focusin", ({ target }) => (focused = { target, within: target.parentElement.closest("[id]") }));
  const refocus = () => {
    if (!focused || focused.target.isConnected || document.activeElement !== document.body) return;
    const candidates = [...(focused.within?.querySelectorAll("button:enabled, select") ?? [])];
    (candidates.find((other) => nameOf(other) === nameOf(focused.target)) ?? candidates[0])?.focus({ preventScroll: true });
  };

  document.addEventListener("dgm:asked", () => reflect(false));
  document.addEventListener("dgm:shown", () => reflect(true));
  document.addEventListener("dgm:rendered", () => {
    reflect(false);
    pickEntered();
    refocus();
  });
})();
