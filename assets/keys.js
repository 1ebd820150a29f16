// The keys listed in dgm/web/page/help.py.
(() => {
  const mode = (selector) => document.documentElement.matches(selector);
  const focusPane = (name, selector) => {
    dgm.openPane(name);
    document.querySelector(selector).focus();
  };

  const ANYWHERE = {
    "?": () => dgm.actions.showKeys(),
    c: () => dgm.actions.copyLink(),
    d: () => dgm.actions.switchTheme(),
    f: () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen()),
    p: () => dgm.actions[mode(".present") ? "stopPresenting" : "present"](),
    Escape() {
      const menu = document.querySelector(".menu[open]");
      if (menu) menu.open = false;
      else if (mode(".present:not(.embed)")) dgm.actions.stopPresenting();
      else if (dgm.shown.flags.explaining) dgm.change({ at: null, find: null, page: null });
    },
  };
  const IN_A_DECK = {
    ...Object.fromEntries(["ArrowRight", "ArrowDown", "PageDown", " "].map((key) => [key, () => dgm.actions.nextSlide()])),
    ...Object.fromEntries(["ArrowLeft", "ArrowUp", "PageUp"].map((key) => [key, () => dgm.actions.previousSlide()])),
    Home: () => dgm.goToSlide(1),
    End: () => dgm.goToSlide(dgm.shown.slides),
  };
  const IN_A_VIEW = {
    "/": () => focusPane("actors", "#search"),
    s: () => focusPane("settings", "[data-pane=settings]"),
    a: () => dgm.actions.addSlide(),
    "[": () => dgm.shown.period && dgm.stepPeriod(-1),
    "]": () => dgm.shown.period && dgm.stepPeriod(1),
    m: () => dgm.shown.period && dgm.nextMarker(),
    k: () => dgm.actions.play(),
    ...Object.fromEntries([..."1234567"].map((key, at) => [key, () => document.querySelectorAll(".views .switch")[at].click()])),
  };

  document.addEventListener("keydown", (event) => {
    // Some keyboards need AltGr or Option for the brackets.
    const modified = event.metaKey || ((event.ctrlKey || event.altKey) && !"[]".includes(event.key));
    if (!dgm.shown || modified || document.querySelector("dialog[open]")) return;
    if (event.target.matches("input:not([type=range]), textarea, select")) {
      if (event.key === "Escape") event.target.blur();
      return;
    }
    if (event.key === " " && event.target.matches("button")) return;
    const act = ANYWHERE[event.key] ?? (mode(".deck") ? IN_A_DECK : IN_A_VIEW)[event.key];
    if (!act) return;
    event.preventDefault();
    act();
  });
})();
