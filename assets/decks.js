// Presenting, and editing the deck in the URL.
window.dgm = window.dgm ?? {};
dgm.actions = dgm.actions ?? {};
(() => {
  const field = (name) => document.getElementById(`slide-${name}`);
  let editing = null;
  let edits = Promise.resolve(); // one at a time, each on the result of the last

  const fillForm = (at, { title = "", caption = "" } = {}) => {
    editing = at;
    document.querySelector(".pane.slides").toggleAttribute("data-editing", at !== null);
    dgm.setProps("slide-title", { value: title });
    dgm.setProps("slide-caption", { value: caption });
  };

  const edit = (command, done) => {
    const send = async () => {
      const body = JSON.stringify({ ...command, deck: dgm.parameters().get("deck") });
      const { deck, slides } = await (await dgm.request("deck", { method: "POST", body })).json();
      dgm.change({ deck });
      done?.(slides);
    };
    edits = edits.then(send).catch((error) => dgm.toast(`Not saved: ${error.message}`));
  };

  const putSlide = (at) => {
    if (document.body.matches(".busy")) return document.addEventListener("dgm:shown", () => putSlide(at), { once: true });
    if (!dgm.shown.view) return dgm.toast("This view cannot be shown, so it cannot be a slide");
    const title = field("title").value || document.getElementById("title").textContent.slice(0, field("title").maxLength);
    edit({ do: "put", at, title, caption: field("caption").value, query: dgm.shown.view }, (slides) => {
      fillForm(null);
      dgm.toast(at === null ? `Added as slide ${slides}` : `Slide ${at + 1} saved`);
    });
  };

  const slideNumber = () => Number(dgm.parameters().get("slide"));
  dgm.goToSlide = (number) => number >= 1 && number <= dgm.shown.slides && dgm.change({ slide: number }, { replace: true });

  Object.assign(dgm.actions, {
    addSlide: () => putSlide(null),
    saveSlide: () => putSlide(editing),
    stopEditing: () => fillForm(null),
    editSlide(slide) {
      fillForm(Number(slide.at), slide);
      dgm.visit(`?${new URLSearchParams(slide.query)}`);
    },
    moveSlide({ at, to }) {
      if (editing !== null) fillForm(null);
      edit({ do: to === undefined ? "remove" : "move", at: Number(at), to: Number(to) });
    },
    present: () => dgm.change({ present: "1" }),
    stopPresenting() {
      if (document.fullscreenElement) document.exitFullscreen();
      dgm.visit(dgm.shown.view ?? "?");
    },
    nextSlide: () => dgm.goToSlide(slideNumber() + 1),
    previousSlide: () => dgm.goToSlide(slideNumber() - 1),
  });

  document.addEventListener("dgm:shown", () => dgm.write("slide-number", `${slideNumber()} / ${dgm.shown.slides}`));
})();
