// Drawing the page from its state, with lit-html. Text only ever becomes text nodes, never markup.

import { repeat } from "../vendor/lit-html/directives/repeat.js";
import { html, nothing, render } from "../vendor/lit-html/lit-html.js";
import { ApiError } from "./api.js";

export { keyed } from "../vendor/lit-html/directives/keyed.js";
export { live } from "../vendor/lit-html/directives/live.js";
export { ref } from "../vendor/lit-html/directives/ref.js";
export { render, svg } from "../vendor/lit-html/lit-html.js";
export { html, nothing, repeat };

const MAX_TOASTS = 3;
const TOAST_MS = { "": 4000, error: 15_000 };

/** @type {Map<HTMLElement, () => unknown>} */
const mounted = new Map();
/** @type {Promise<void> | null} */
let drawing = null;

/**
 * Keeps `container` showing `view`. Gives the function that ends it.
 * @param {HTMLElement} container
 * @param {() => unknown} view
 */
export function mount(container, view) {
  mounted.set(container, view);
  render(view(), container);
  return () => mounted.delete(container);
}

/** Draws the page again, once however often it is asked. Await it to use what was drawn. */
export function update() {
  drawing ??= Promise.resolve().then(() => {
    drawing = null;
    for (const [container, view] of mounted) render(view(), container);
  });
  return drawing;
}

/**
 * A handler. The page is drawn again when it starts and when it ends, and its failure is shown.
 * @template {unknown[]} Given
 * @param {(...given: Given) => unknown} work
 * @returns {(...given: Given) => Promise<void>}
 */
export function act(work) {
  return async (...given) => {
    try {
      const working = work(...given);
      update();
      await working;
    } catch (error) {
      report(error);
    }
    update();
  };
}

/**
 * Shows a failure. One that is the page's own fault also goes to the console.
 * @param {unknown} error
 */
export function report(error) {
  if (error instanceof DOMException && error.name === "AbortError") return;
  if (!(error instanceof ApiError)) console.error(error);
  toast(error instanceof Error ? error.message : String(error), "error");
}

/** @type {{ message: string, kind: keyof typeof TOAST_MS, timer?: number }[]} */
let toasts = [];

/**
 * A message that goes by itself.
 * @param {string} message
 * @param {keyof typeof TOAST_MS} [kind]
 */
export function toast(message, kind = "") {
  showToasts([...toasts.filter((old) => old.message !== message), { message, kind }]);
}

/** @param {(typeof toasts)[number]} gone */
const dismiss = (gone) => showToasts(toasts.filter((other) => other !== gone));

/**
 * Each has its whole time to be read, from when its turn comes.
 * @param {typeof toasts} all
 */
function showToasts(all) {
  toasts = all;
  for (const each of toasts.slice(0, MAX_TOASTS)) {
    each.timer ??= setTimeout(() => dismiss(each), TOAST_MS[each.kind]);
  }
  update();
}

function toastsView() {
  const waiting = toasts.length - MAX_TOASTS;
  return html`
    ${repeat(
      toasts.slice(0, MAX_TOASTS),
      ({ message }) => message,
      (each) =>
        html`<div class="toast ${each.kind}">
          <span>${each.message}</span>
          <button type="button" aria-label="Dismiss" @click=${() => dismiss(each)}>×</button>
        </div>`,
    )}
    ${
      waiting > 0
        ? html`<div class="toast">
            <span>And ${waiting} more.</span>
            <button type="button" @click=${() => showToasts([])}>Dismiss all</button>
          </div>`
        : nothing
    }
  `;
}

const toastHolder = Object.assign(document.createElement("div"), { id: "toasts", role: "status" });
document.body.append(toastHolder);
mount(toastHolder, toastsView);
