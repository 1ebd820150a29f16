// The digest above a chart. It is asked for once the chart is drawn, so that the chart never waits for it.
import { byId, mark } from "./dom.js";
import { listeners, page, showParts } from "./page.js";
import { messageOf, request } from "./requests.js";
import { toast } from "./toast.js";

/** @type {Record<string, string>} */
const drawn = {};
/** @type {AbortController | null} */
let inHand = null;

/** @param {string | null | undefined} address for feed readers, and browsers' extensions, to find */
function announceFeed(address) {
  document.getElementById("feed")?.remove();
  if (!address) return;
  const link = { id: "feed", rel: "alternate", type: "application/atom+xml", href: address };
  document.head.append(Object.assign(document.createElement("link"), link));
}

async function fill() {
  inHand?.abort();
  const own = new AbortController();
  inHand = own;
  announceFeed(page.shown?.feed);
  if (page.shown?.feed) {
    mark(byId("digest"), "aria-busy", true);
    try {
      const json = { query: page.shown.query, drawn };
      /** @type {Parts} */
      const answer = await (await request("digest", { json, signal: own.signal })).json();
      if (own !== inHand) return;
      showParts(answer, drawn);
    } catch (error) {
      if (own !== inHand) return;
      toast(messageOf(error));
    }
  }
  mark(byId("digest"), "aria-busy", false);
}

export function startDigest() {
  listeners.shown.push(fill);
}
