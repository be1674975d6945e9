// @ts-nocheck
// biome-ignore-all lint: not ported yet
// The public REST API, and nothing else.
import { ApiError, forgetPictures as forgetNew } from "./api.js";
import { state } from "./state.js";

export { may } from "./state.js";
export const session = state;

const failure = (message, code) => new ApiError(code, message);

/** `body` is a file or a message. A change that is sent again carries the same key, and is made once. */
async function send(method, path, { body, query = {}, signal } = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== "" && value != null);
  const url = `v1/${path}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
  const isFile = body instanceof Blob;
  const headers = {
    Authorization: `Bearer ${session.key}`,
    "Content-Type": isFile ? "application/octet-stream" : "application/json",
    "Idempotency-Key": crypto.getRandomValues(new Uint32Array(4)).join("-"),
  };
  for (let attempt = 0; ; attempt++) {
    let error = failure("The server cannot be reached. Nothing is lost: try again.", "UNAVAILABLE");
    try {
      const response = await fetch(url, {
        method,
        headers,
        signal,
        body: isFile ? body : JSON.stringify(body),
      });
      if (response.ok) return response;
      const { message, code } = (await response.json()).error;
      error = failure(message, code);
    } catch (cause) {
      if (signal?.aborted) throw cause;
    }
    if (attempt === 2 || !["UNAVAILABLE", "OVERLOADED"].includes(error.code)) throw error;
    await new Promise((resolve) => setTimeout(resolve, 500 * 2 ** attempt));
  }
}

export const call = async (method, path, options) => (await send(method, path, options)).json();
export const get = (path, query) => call("GET", path, { query });
export const post = (path, body, query) => call("POST", path, { body, query });

/** Every page of a listing. */
export async function all(path, name) {
  const items = [];
  for (let page = {}; page.next_page_token !== ""; items.push(...page[name])) {
    page = await get(path, { page_size: 500, page_token: page.next_page_token });
  }
  return items;
}

const pictures = new Map();

/** An address for an <img>, which cannot send a key itself. It lasts until the next place is shown. */
export function picture(path) {
  if (!pictures.has(path)) {
    const loading = send("GET", path).then(async (response) =>
      URL.createObjectURL(await response.blob()),
    );
    pictures.set(path, loading);
    loading.catch(() => pictures.delete(path));
  }
  return pictures.get(path);
}

export function forgetPictures() {
  forgetNew();
  for (const loading of pictures.values()) loading.then(URL.revokeObjectURL, () => {});
  pictures.clear();
}

export async function download(path, query, name) {
  const href = URL.createObjectURL(await (await send("GET", path, { query })).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export async function* stream(path, body, signal) {
  const reader = (await send("POST", path, { body, signal })).body
    .pipeThrough(new TextDecoderStream())
    .getReader();
  for (let rest = "", part = await reader.read(); !part.done; part = await reader.read()) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop();
    for (const event of lines.map((line) => JSON.parse(line))) {
      if (event.error) throw failure(event.error.message, event.error.code);
      yield event;
    }
  }
}
