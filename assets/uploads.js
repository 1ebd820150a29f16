// Bringing files. They go straight to the server as a stream, with progress; dcc.Upload would hold them in memory.
import { actions } from "./controls.js";
import {
  all,
  dialogById,
  inMode,
  inputById,
  setProgress,
  setProps,
  whenRendered,
  within,
  write,
} from "./dom.js";
import { edit } from "./navigation.js";
import { page } from "./page.js";
import { messageOf, request, Unreachable } from "./requests.js";

const dialog = () => dialogById("upload");

/** @type {string | null} the id of files that have been sent, and not yet kept */
let draft = null;
/** @type {Record<string, string | undefined>} by option */
let chosen = {};
let inHand = new AbortController();

/** @param {Progress | null} progress */
function showWorking(progress) {
  dialog().toggleAttribute("data-working", progress !== null);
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
  const response = await request("uploads/dialog", { ...options, json: { id: draft, chosen } });
  setProps("upload-body", { children: await response.json() });
}

function abandon() {
  inHand.abort();
  if (draft) request(`uploads/${draft}?draft`, { method: "DELETE", keepalive: true }).catch(() => {});
  draft = null;
  chosen = {};
}

function open() {
  abandon();
  if (!dialog().open) dialog().showModal();
}

/** @param {File[]} files */
function upload(files) {
  if (!files.length) return;
  open();
  attempt(async (options) => {
    await fill(options);
    const body = new FormData();
    for (const file of files) body.append("files", file);
    await request(`uploads/room?bytes=${files.reduce((sum, file) => sum + file.size, 0)}`, options);
    /** @param {number} share */
    const onSent = (share) => showWorking({ activity: "Uploading", share });
    const sent = await request("uploads", { ...options, body, onSent, once: true }).catch((error) => {
      throw error instanceof Unreachable
        ? new Error("The upload broke off. If you dropped a folder, zip it first.")
        : error;
    });
    draft = (await sent.json()).id;
    showWorking({ activity: "Reading the events" });
    await fill(options);
  });
}

/** @param {Record<string, string | undefined>} changes */
function choose(changes) {
  chosen = { ...chosen, ...changes, title: inputById("upload-name").value };
  showWorking({ activity: "Reading the events" });
  attempt(fill);
}

function keep() {
  showWorking({ activity: "Saving" });
  attempt(async (options) => {
    const json = { ...chosen, title: inputById("upload-name").value };
    const { query } = await (await request(`uploads/${draft}`, { ...options, method: "PUT", json })).json();
    draft = null;
    dialog().close();
    edit({ do: "visit", value: query });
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
    upload([...(event.dataTransfer?.files ?? [])]);
  });
}

export function startUploads() {
  const chooser = Object.assign(document.createElement("input"), {
    type: "file",
    multiple: true,
    hidden: true,
  });
  chooser.addEventListener("change", () => {
    upload([...(chooser.files ?? [])]);
    chooser.value = "";
  });
  document.documentElement.append(chooser);

  actions.yourData = () => {
    open();
    attempt(fill);
  };
  actions.chooseFiles = () => chooser.click();
  actions.cutUpload = ({ since, until }) => choose({ since, until });
  actions.keepUpload = keep;
  actions.deleteUpload = remove;

  whenRendered(() => {
    for (const select of /** @type {HTMLSelectElement[]} */ (all("#upload select"))) {
      select.value = chosen[select.name] ?? "";
    }
  });
  document.addEventListener("change", (event) => {
    const select = /** @type {HTMLSelectElement | null} */ (within(event, "#upload select"));
    if (select) choose({ [select.name]: select.value });
  });
  document.addEventListener("click", (event) => within(event, "#upload a") && dialog().close());
  document.addEventListener(
    "close",
    ({ target }) => target === dialog() && !dialog().open && abandon(),
    true,
  );
  window.addEventListener("pagehide", () => draft && abandon());
  watchDrops();
}
