// Every request goes through `request`.

// About a minute in all, which outlasts a server's restart or a train's tunnel.
const RETRY_MS = [200, 500, 1000, ...Array(29).fill(2000)];
const POLL_MS = 200;
// A proxy answers with these while the server behind it is away. Any other error would only come again.
const PASSING_STATUSES = [502, 503, 504];

/** The server could not be reached, so the same request may yet succeed. */
export class Unreachable extends Error {}

/**
 * @typedef {object} Options
 * @property {string} [method] by default POST if there is anything to send, else GET
 * @property {unknown} [json]
 * @property {FormData | string} [body]
 * @property {Record<string, string>} [headers]
 * @property {AbortSignal} [signal]
 * @property {boolean} [once] no second try, where sending twice would do harm
 * @property {boolean} [keepalive] it may outlive the page
 * @property {(progress: Progress) => void} [onWait] while the server is working, or away
 * @property {(share: number) => void} [onSent] as the body goes out
 */

/**
 * Waits out work that is still running, and tries again while the server is away.
 * Otherwise it throws an error whose message is fit to be shown.
 * @param {string} address
 * @param {Options} [options]
 * @returns {Promise<Response>}
 */
export async function request(address, options = {}) {
  const delays = options.once ? [] : [...RETRY_MS];
  for (;;) {
    const response = await send(address, options).catch(() => null);
    options.signal?.throwIfAborted();
    if (!response || PASSING_STATUSES.includes(response.status)) {
      const delay = delays.shift();
      if (delay === undefined) throw new Unreachable("The server cannot be reached.");
      options.onWait?.({ activity: "Waiting for the server" });
      await pause(delay);
    } else if (response.status === 202) {
      options.onWait?.(await response.json());
      await pause(POLL_MS);
    } else if (response.ok) {
      return response;
    } else {
      throw new Error(await refusal(response));
    }
  }
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @param {Response} response */
async function refusal(response) {
  if (response.status === 413) return "The server, or a proxy before it, refuses a request of this size.";
  const { error } = await response.json().catch(() => ({}));
  return error ?? `The server failed to answer (status ${response.status}).`;
}

/** @param {number} milliseconds */
function pause(milliseconds) {
  return new Promise((resume) => setTimeout(resume, milliseconds));
}

/**
 * The answer is read to its end here, so that a cut half-way is tried again too.
 * @param {string} address
 * @param {Options} options
 * @returns {Promise<Response>}
 */
async function send(address, { json, signal, keepalive, onSent, ...options }) {
  const body = json === undefined ? options.body : JSON.stringify(json);
  const method = options.method ?? (body === undefined ? "GET" : "POST");
  // Another site's form cannot set a header, so the server knows that this comes from its own page.
  /** @type {Record<string, string>} */
  const headers = { "X-Requested-With": "dgm", ...options.headers };
  if (json !== undefined) headers["Content-Type"] = "application/json";
  if (!onSent) {
    const response = await fetch(address, { method, headers, body, signal, keepalive });
    return new Response(await response.arrayBuffer(), response);
  }
  // fetch cannot tell how much of a body has gone.
  return new Promise((resolve, reject) => {
    const sending = new XMLHttpRequest();
    sending.open(method, address);
    for (const [name, value] of Object.entries(headers)) sending.setRequestHeader(name, value);
    sending.upload.onprogress = ({ loaded, total }) => onSent(loaded / total);
    sending.onload = () => resolve(new Response(sending.responseText, { status: sending.status }));
    sending.onerror = sending.onabort = reject;
    signal?.addEventListener("abort", () => sending.abort());
    sending.send(body);
  });
}
