// Bringing files. They go straight to the server as a stream, with progress; dcc.Upload would hold them in memory.
window.dgm = window.dgm ?? {};
dgm.actions = dgm.actions ?? {};
(() => {
  const FROM_THIS_PAGE = { "X-Requested-With": "dgm" };
  const dialog = () => document.getElementById("upload");
  let draft = null;
  let chosen = {};
  let serial = 0;
  let sending = null;

  const working = (activity, share) => {
    dialog().toggleAttribute("data-working", Boolean(activity));
    dgm.write("upload-activity", activity ? `${activity}…` : "");
    const bar = document.getElementById("upload-progress");
    if (share) bar.value = share;
    else bar.removeAttribute("value");
  };
  const fail = ({ message }) => {
    working(null);
    dgm.write("upload-error", message.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase()));
  };
  const refresh = () => dgm.setProps("upload-request", { data: { id: draft, chosen, serial: ++serial } });
  const choose = (changes) => {
    chosen = { ...chosen, ...changes, title: document.getElementById("upload-name")?.value };
    working("Reading the events");
    refresh();
  };

  const abandon = () => {
    sending?.abort();
    if (draft) fetch(`uploads/${draft}?draft`, { method: "DELETE", headers: FROM_THIS_PAGE, keepalive: true });
    [draft, chosen] = [null, {}];
    serial++;
    fail({ message: "" });
  };

  const open = () => {
    abandon();
    if (!dialog().open) dialog().showModal();
    refresh();
  };

  const send = (files) =>
    new Promise((resolve, reject) => {
      const form = new FormData();
      for (const file of files) form.append("files", file);
      const request = (sending = new XMLHttpRequest());
      request.open("POST", "uploads");
      request.setRequestHeader(...Object.entries(FROM_THIS_PAGE)[0]);
      request.responseType = "json";
      request.upload.onprogress = ({ loaded, total }) => working("Uploading", loaded / total);
      request.onerror = () => reject(new Error("The upload broke off. If you dropped a folder, zip it first."));
      request.onload = () => {
        const tooLarge = request.status === 413 && "The server, or a proxy before it, refuses an upload of this size.";
        if (request.status === 200) resolve(request.response.id);
        else reject(new Error(request.response?.error || tooLarge || `The server answered ${request.status}.`));
      };
      request.send(form);
    });

  const upload = async (files) => {
    if (!files.length) return;
    open();
    try {
      const bytes = files.reduce((sum, file) => sum + file.size, 0);
      await dgm.request(`uploads/room?bytes=${bytes}`, { headers: FROM_THIS_PAGE });
      draft = await send(files);
      working("Reading the events");
      refresh();
    } catch (error) {
      fail(error);
    }
  };

  const picker = Object.assign(document.createElement("input"), { type: "file", multiple: true, hidden: true });
  picker.addEventListener("change", () => {
    upload([...picker.files]);
    picker.value = "";
  });
  document.body.append(picker);

  Object.assign(dgm.actions, {
    yourData: open,
    restartUpload: open,
    chooseFiles: () => picker.click(),
    cutUpload: ({ since, until }) => choose({ since, until }),
    async keepUpload() {
      const body = JSON.stringify({ ...chosen, title: document.getElementById("upload-name").value });
      const headers = { ...FROM_THIS_PAGE, "Content-Type": "application/json" };
      working("Saving");
      try {
        const { query } = await (await dgm.request(`uploads/${draft}`, { method: "PUT", headers, body })).json();
        draft = null;
        dialog().close();
        dgm.visit(query);
      } catch (error) {
        fail(error);
      }
    },
    async deleteUpload({ id, title }) {
      if (!window.confirm(`Delete “${title}” for good? Links and slides that use it will stop working.`)) return;
      await dgm.request(`uploads/${id}`, { method: "DELETE", headers: FROM_THIS_PAGE }).catch(fail);
      if (dgm.parameters().get("data") === id) dgm.visit("?");
      refresh();
    },
  });

  window.dash_clientside = Object.assign(window.dash_clientside ?? {}, {
    uploads: {
      shown(shown) {
        if (shown.serial !== serial) return;
        if (shown.pending) return void setTimeout(() => shown.serial === serial && refresh(), 150);
        if (draft) working(null);
        if (shown.failed) {
          abandon();
          fail({ message: shown.failed });
        }
      },
    },
  });

  document.addEventListener("dgm:rendered", () => {
    if (dialog().hasAttribute("data-working")) return;
    for (const select of dialog().querySelectorAll("select")) select.value = chosen[select.name] ?? "";
  });
  document.addEventListener("change", ({ target }) => target.matches("#upload select") && choose({ [target.name]: target.value }));
  document.addEventListener("click", ({ target }) => target.closest("#upload a") && dialog().close());
  document.addEventListener("close", ({ target }) => target === dialog() && !target.open && abandon(), true);
  window.addEventListener("pagehide", () => draft && abandon());

  const carriesFiles = (event) => event.dataTransfer.types.includes("Files") && !document.documentElement.matches(".present, .embed");
  document.addEventListener("dragover", (event) => carriesFiles(event) && event.preventDefault());
  document.addEventListener("drop", (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    upload([...event.dataTransfer.files]);
  });
})();
