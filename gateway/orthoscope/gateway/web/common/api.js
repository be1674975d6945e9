// The public REST API, and nothing else. A route is named as in the protos, and checked by its types.

import { state } from "./state.js";
import { readable } from "./words.js";

/** @import { Answer, FileRoute, Query, Request, Route, StreamEvent } from "./routes.js" */

const MAX_ATTEMPTS = 3;
const MAX_PAGE_SIZE = 500;
/** The window gets this event when the server no longer takes the sign-in. */
export const UNAUTHENTICATED = "unauthenticated";
const UNREACHABLE = "The server cannot be reached. Nothing is lost: try again.";

/** A refusal, or a server that cannot be reached. */
export class ApiError extends Error {
  /**
   * @param {string} code
   * @param {string} message
   * @param {{ differences: string[] }} [contradiction]
   */
  constructor(code, message, contradiction) {
    super(readable(message));
    this.code = code;
    /** The parts of an identity that differ, if that is why. */
    this.differences = contradiction?.differences ?? [];
  }
}

/**
 * @param {unknown} error
 * @param {string[]} codes
 * @returns {error is ApiError}
 */
export const hasCode = (error, ...codes) => error instanceof ApiError && codes.includes(error.code);

/** @type {(error: unknown) => boolean} */
export const isPassing = (error) => hasCode(error, "UNAVAILABLE", "OVERLOADED");

export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/**
 * Fills in the route's path. The other fields go into the query, or else into the body.
 * @param {string} route
 * @param {object} request
 * @param {boolean} [hasFile]
 */
export function addressOf(route, request, hasFile = false) {
  const [method, template] = route.split(" ");
  const fields = new Map(Object.entries(request));
  const path = template.slice(1).replace(/{(\w+)}/g, (_, name) => {
    const value = fields.get(name);
    fields.delete(name);
    return encodeURIComponent(value);
  });
  if (!hasFile && ["POST", "PATCH"].includes(method)) {
    return { method, url: path, json: JSON.stringify(Object.fromEntries(fields)) };
  }
  const given = [...fields].filter(([, value]) => value !== "" && value != null);
  return { method, url: given.length ? `${path}?${new URLSearchParams(given)}` : path };
}

/**
 * @typedef {object} Options
 * @property {AbortSignal} [signal]
 * @property {Blob} [file] The body of a route that takes an image.
 * @property {(sent: number) => void} [onProgress] It gets the share of the file that has been sent.
 * @property {number} [attempts]
 * @property {string} [key] In place of the sign-in's token.
 */

/**
 * A change that is sent again carries the same key, and is made once.
 * @param {string} route
 * @param {object} request
 * @param {Options} options
 */
async function send(route, request, options = {}) {
  const { signal, file, key, attempts = MAX_ATTEMPTS } = options;
  const { method, url, json } = addressOf(route, request, Boolean(file));
  const headers = {
    Authorization: `Bearer ${key ?? state.key}`,
    "Content-Type": file ? "application/octet-stream" : "application/json",
    "Idempotency-Key": newKey(),
  };
  for (let attempt = 1; ; attempt++) {
    try {
      const response = await reach(
        file
          ? postFile(url, headers, options)
          : fetch(url, { method, headers, signal, body: json }),
      );
      if (response.status === 401 && !key) dispatchEvent(new Event(UNAUTHENTICATED));
      if (response.ok) return response;
      const { error } = await reach(response.json());
      throw new ApiError(
        error?.code ?? "UNAVAILABLE",
        error?.message ?? UNREACHABLE,
        error?.contradiction,
      );
    } catch (error) {
      if (attempt >= attempts || !isPassing(error)) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, 250 * 2 ** attempt));
  }
}

/**
 * As `fetch` would, which cannot say how much it has sent.
 * @param {string} url
 * @param {Record<string, string>} headers
 * @param {Options} options
 * @returns {Promise<Response>}
 */
async function postFile(url, headers, { file, signal, onProgress }) {
  signal?.throwIfAborted();
  const request = new XMLHttpRequest();
  request.open("POST", url);
  for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
  let isSent = false;
  request.upload.onprogress = ({ loaded, total }) => {
    isSent = loaded === total;
    onProgress?.(loaded / total);
  };
  // Once the server has the whole file it will file it, so its answer is waited for.
  signal?.addEventListener("abort", () => isSent || request.abort());
  await new Promise((resolve, reject) => {
    Object.assign(request, {
      onload: resolve,
      onerror: reject,
      onabort: () => reject(signal?.reason),
    });
    request.send(file);
  });
  return new Response(request.response, { status: request.status });
}

/**
 * A broken connection, or a proxy's page in place of an answer, becomes an ApiError.
 * @template T
 * @param {Promise<T>} arriving
 */
async function reach(arriving) {
  try {
    return await arriving;
  } catch (error) {
    if (error instanceof DOMException && error.name === "AbortError") throw error;
    throw new ApiError("UNAVAILABLE", UNREACHABLE);
  }
}

/**
 * @template {Route} R
 * @param {R} route
 * @param {Request<R>} request
 * @param {Options} [options]
 * @returns {Promise<Answer<R>>}
 */
export async function call(route, request, options) {
  return reach((await send(route, request, options)).json());
}

/**
 * Sends a file as the body.
 * @template {Route} R
 * @param {R} route
 * @param {Query<R>} request
 * @param {Blob} file
 * @param {Options} [options]
 * @returns {Promise<Answer<R>>}
 */
export async function upload(route, request, file, options) {
  return reach((await send(route, request, { ...options, file })).json());
}

/**
 * Every page of a listing.
 * @template {Route} R
 * @param {R} route
 * @param {Request<R>} request
 */
export async function allPages(route, request) {
  /** @type {Answer<R>[]} */
  const pages = [];
  let page_token = "";
  do {
    const response = await send(route, { ...request, page_size: MAX_PAGE_SIZE, page_token });
    const page = await reach(response.json());
    pages.push(page);
    page_token = page.next_page_token;
  } while (page_token);
  return pages;
}

/** @type {Map<string, Promise<string>>} */
const pictures = new Map();

/**
 * An address for an <img>, which cannot send a key itself. It lasts until `forgetPictures`.
 * @template {FileRoute} R
 * @param {R} route
 * @param {Request<R>} request
 */
export function picture(route, request) {
  const { url } = addressOf(route, request);
  let loading = pictures.get(url);
  if (!loading) {
    loading = fileAddress(route, request);
    pictures.set(url, loading);
    loading.catch(() => pictures.delete(url));
  }
  return loading;
}

/**
 * Of a case's film or photo.
 * @param {string} case_id
 * @param {string} image_id
 */
export const imagePicture = (case_id, image_id) =>
  picture("GET /v1/cases/{case_id}/images/{image_id}/preview", { case_id, image_id });

/**
 * Frees a file in memory, once the picture or the download that names it has had time to read it.
 * @param {string} address
 */
export function release(address) {
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

export function forgetPictures() {
  for (const loading of pictures.values()) loading.then(release, () => {});
  pictures.clear();
}

/**
 * @template {FileRoute} R
 * @param {R} route
 * @param {Request<R>} request
 * @param {string} name
 */
export async function download(route, request, name) {
  const href = await fileAddress(route, request);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  release(href);
}

/**
 * @param {string} route
 * @param {object} request
 */
async function fileAddress(route, request) {
  return URL.createObjectURL(await reach((await send(route, request)).blob()));
}

/**
 * @template {Route} R
 * @param {R} route
 * @param {Request<R>} request
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<StreamEvent<R>>}
 */
export async function* stream(route, request, signal) {
  const { body } = await send(route, request, { signal });
  if (!body) return;
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part = await reach(reader.read()); !part.done; part = await reach(reader.read())) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop() ?? "";
    for (const event of lines.map((line) => JSON.parse(line))) {
      if (event.error) throw new ApiError(event.error.code, event.error.message);
      yield event;
    }
  }
}
