// Bringing files. They go straight to the server as a stream, with progress; dcc.Upload would hold them in memory.
import { actions } from "./controls.js";
import { byId, dialogById, inMode, setProgress, setProps, within, write } from "./dom.js";
import { edit, refresh } from "./navigation.js";
import { page } from "./page.js";
import { messageOf, request, Unreachable } from "./requests.js";
import { chosen, fillIn, forgetChoices, listOf, startUploadFields, tick } from "./upload_fields.js";

const UPLOADING = "Uploading";
const dialog = () => dialogById("upload");

/** @type {{ id: string, isDraft: boolean } | null} the upload that is being checked or changed */
let subject = null;
/** @type {File[]} dropped on an upload of one's own; they may yet become one of their own */
let dropped = [];
/** @type {(files: File[]) => void} */
let onFilesChosen = () => {};
let inHand = new AbortController();

/** @param {Progress | null} progress */
function showWorking(progress) {
  dialog().toggleAttribute("data-working", progress !== null);
  // Any other step would break the sending off.
  byId("upload-body").inert = progress?.activity === UPLOADING;
  write("upload-activity", progress ? `${progress.activity}…` : "");
  setProgress("upload-progress", progress?.share);
}

/**
 * Does one step of the dialog in place of any that is under way, and shows why if it fails.
 * @param {(options: import("./requests.js").Options) => Promise<void>} step
 */
async function attempt(step) {
  inHand.abort();
  const own = new AbortController();
  inHand = own;
  write("upload-error", "");
  try {
    await step({ signal: own.signal, onWait: showWorking });
  } catch (error) {
    if (!own.signal.aborted) write("upload-error", messageOf(error));
  }
  if (own === inHand) showWorking(null);
}

/** @param {import("./requests.js").Options} options */
async function fill(options) {
  const json = { id: subject?.id ?? null, chosen: Object.fromEntries(chosen) };
  const response = await request("uploads/dialog", { ...options, json });
  setProps("upload-body", { children: await response.json() });
}

function redraw() {
  showWorking({ activity: "Reading the events" });
  attempt(fill);
}

function forget() {
  subject = null;
  dropped = [];
  forgetChoices();
}

function abandon() {
  inHand.abort();
  if (subject) {
    const unsaved = subject.isDraft ? ["?draft"] : listOf("batches").map((batch) => `/batches/${batch}`);
    for (const part of unsaved) {
      request(`uploads/${subject.id}${part}`, { method: "DELETE", keepalive: true }).catch(() => {});
    }
  }
  forget();
}

function open() {
  abandon();
  if (!dialog().open) dialog().showModal();
}

/**
 * @param {File[]} files
 * @param {string} address
 * @param {import("./requests.js").Options} options
 * @returns {Promise<string>} the id that the server gives them
 */
async function send(files, address, options) {
  const body = new FormData();
  for (const file of files) body.append("files", file);
  await request(`uploads/room?bytes=${files.reduce((sum, file) => sum + file.size, 0)}`, options);
  /** @param {number} share */
  const onSent = (share) => showWorking({ activity: UPLOADING, share });
  const sent = await request(address, { ...options, body, onSent, once: true }).catch((error) => {
    throw error instanceof Unreachable
      ? new Error("The upload broke off. If you dropped a folder, zip it first.")
      : error;
  });
  showWorking({ activity: "Reading the events" });
  return (await sent.json()).id;
}

/** @param {File[]} files */
function upload(files) {
  open();
  attempt(async (options) => {
    await fill(options);
    subject = { id: await send(files, "uploads", options), isDraft: true };
    await fill(options);
  });
}

/**
 * @param {string} name of one of the lists in `chosen`
 * @param {string} value
 */
function include(name, value) {
  chosen.set(name, [...listOf(name), value]);
  chosen.delete("sheet"); // they were ticked among other files
}

/**
 * @param {File[]} files
 * @param {string} [replaced] the stored name of the file whose place they take
 */
function add(files, replaced) {
  attempt(async (options) => {
    include("batches", await send(files, `uploads/${subject?.id}/batches`, options));
    if (replaced) include("remove", replaced);
    await fill(options);
  });
}

/** @param {File[]} files they are offered to the upload that is shown, if that is one's own */
async function receive(files) {
  if (subject && !subject.isDraft) return add(files);
  const id = page.state?.data.name ?? "";
  if (dialog().open || !id.startsWith("u-")) return upload(files);
  const answer = await request(`uploads/${id}/owned`, { once: true }).catch(() => null);
  if (!(await answer?.json())) return upload(files);
  open();
  setProps("upload-body", { children: [] });
  subject = { id, isDraft: false };
  dropped = files;
  chosen.set("dropped", "1");
  add(files);
}

/** @param {DOMStringMap} data */
function keep({ state }) {
  showWorking({ activity: "Saving" });
  attempt(async (options) => {
    const { id, isDraft } = subject ?? {};
    const json = { ...Object.fromEntries(chosen), state };
    const saved = await request(`uploads/${id}`, { ...options, method: "PUT", json }).catch(async (error) => {
      if (!(error instanceof Unreachable)) await fill(options); // it may have been changed from elsewhere
      throw error;
    });
    const { query } = await saved.json();
    const keepsItsView = !isDraft && page.state?.data.name === id && !chosen.has("level");
    forget();
    dialog().close();
    if (keepsItsView) await refresh(() => false);
    else edit({ do: "visit", value: query });
  });
}

/** @param {DOMStringMap} data */
function remove({ id, title }) {
  if (!window.confirm(`Delete “${title}” for good? Links and slides that use it will stop working.`)) return;
  attempt(async (options) => {
    await request(`uploads/${id}`, { ...options, method: "DELETE" });
    if (page.state?.data.name === id) edit({ do: "visit", value: "?" });
    await fill(options);
  });
}

function watchDrops() {
  /** @param {DragEvent} event */
  const carriesFiles = (event) => event.dataTransfer?.types.includes("Files") && !inMode(".present, .embed");
  document.addEventListener("dragover", (event) => carriesFiles(event) && event.preventDefault());
  document.addEventListener("drop", (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    if (event.dataTransfer?.files.length) receive([...event.dataTransfer.files]);
  });
}

export function startUploads() {
  const chooser = Object.assign(document.createElement("input"), {
    type: "file",
    multiple: true,
    hidden: true,
  });
  chooser.addEventListener("change", () => {
    if (chooser.files?.length) onFilesChosen([...chooser.files]);
    chooser.value = "";
    onFilesChosen = receive;
  });
  onFilesChosen = receive;
  /** @param {(files: File[]) => void} then */
  const choose = (then) => {
    onFilesChosen = then;
    chooser.click();
  };
  document.documentElement.append(chooser);

  actions.yourData = () => {
    open();
    attempt(fill);
  };
  actions.chooseFiles = () => choose(upload);
  actions.uploadApart = () => upload(dropped);
  actions.editUpload = ({ id = "" }) => {
    subject = { id, isDraft: false };
    redraw();
  };
  actions.addFiles = () => choose(add);
  actions.replaceFile = ({ stored }) => choose((files) => add(files, stored));
  actions.keepUpload = keep;
  actions.deleteUpload = remove;

  /** @type {typeof actions} */
  const choices = {
    cutUpload: ({ since = "", until = "" }) => {
      fillIn("since", since);
      fillIn("until", until);
    },
    tickSheet: ({ sheet = "" }) => tick(sheet),
    removeFile: ({ stored = "" }) => include("remove", stored),
    keepBoth: ({ stored = "" }) => include("beside", stored),
    restoreFile: ({ stored }) => {
      chosen.set(
        "remove",
        listOf("remove").filter((other) => other !== stored),
      );
      chosen.delete("sheet");
    },
  };
  for (const [name, change] of Object.entries(choices)) {
    actions[name] = (data) => {
      change(data);
      redraw();
    };
  }

  startUploadFields(redraw);
  document.addEventListener("click", (event) => within(event, "#upload a") && dialog().close());
  document.addEventListener(
    "close",
    ({ target }) => target === dialog() && !dialog().open && abandon(),
    true,
  );
  window.addEventListener("pagehide", () => subject && abandon());
  watchDrops();
}
