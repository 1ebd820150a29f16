// Copying links, and saving files.
import { actions } from "./controls.js";
import { inMode } from "./dom.js";
import { currentLink } from "./navigation.js";
import { page } from "./page.js";
import { messageOf, request } from "./requests.js";
import { toast } from "./toast.js";

const KEEP_FILE_MS = 60_000;

/** @param {keyof State["links"]} kind */
function linkOf(kind) {
  return new URL(page.state?.links[kind] ?? location.search, location.href).href;
}

/**
 * @param {string} text
 * @param {string} done
 */
async function copy(text, done) {
  try {
    await navigator.clipboard.writeText(text);
    toast(done);
  } catch {
    window.prompt("Copy this:", text); // browsers keep the clipboard from plain http pages
  }
}

function copyEmbed() {
  const frame = document.createElement("iframe");
  const attributes = {
    title: document.title,
    width: "100%",
    height: "640",
    style: "border: 0",
    src: linkOf("embed"),
  };
  for (const [name, value] of Object.entries(attributes)) frame.setAttribute(name, value);
  copy(frame.outerHTML, "Embed code copied");
}

/** @param {string} file a picture comes as a figure, which Plotly then paints */
async function save(file) {
  const format = file.match(/png|svg/)?.[0];
  const response = await request(`download/${format ? "chart.json" : file}${currentLink()}`, {
    headers: { "X-Theme": inMode(".dark") ? "dark" : "light" },
    onWait: ({ activity }) => toast(`${activity}…`),
  });
  const name = response.headers.get("Content-Disposition")?.match(/filename="?([^";]+)/)?.[1] ?? file;
  if (format) {
    /** @type {Figure} */
    const figure = await response.json();
    const { width, height } = figure.layout;
    const filename = name.replace(/\.json$/, "");
    await Plotly.downloadImage(figure, { format, width, height, filename, scale: format === "png" ? 2 : 1 });
    return;
  }
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_FILE_MS);
}

export function startSharing() {
  actions.copyLink = () => copy(linkOf("share"), "Link copied");
  actions.copyKindOfLink = ({ kind }) =>
    kind === "pinned"
      ? copy(linkOf("pinned"), "Pinned link copied")
      : copy(linkOf("current"), "Link copied; it stays current");
  actions.copyDeckLink = () => copy(linkOf("deck"), "The deck’s link is copied");
  actions.copyEmbed = copyEmbed;
  actions.download = ({ file = "" }) =>
    save(file).catch((error) => toast(`Not downloaded. ${messageOf(error)}`));
}
