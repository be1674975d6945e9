// The small views that every screen uses.

import { act, html, live, nothing } from "./ui.js";

/**
 * @typedef {object} ButtonOptions
 * @property {boolean} [disabled]
 * @property {boolean} [pressed] For a button that stays down.
 * @property {string} [kind] Its classes, such as "main".
 * @property {string} [title]
 * @property {string} [name] What it is called, if its label is only a sign.
 */

/**
 * @param {unknown} label
 * @param {(event: MouseEvent) => unknown} onClick
 * @param {ButtonOptions} [options]
 */
export const button = (label, onClick, { disabled, pressed, kind, title, name } = {}) =>
  html`<button
    type="button"
    class=${kind || nothing}
    title=${title || name || nothing}
    aria-label=${name ?? nothing}
    aria-pressed=${pressed ?? nothing}
    ?disabled=${disabled}
    @click=${act(onClick)}
  >
    ${label}
  </button>`;

/**
 * @param {string} label
 * @param {unknown} control
 */
export const field = (label, control) =>
  html`<label class="field"><span>${label}</span>${control}</label>`;

/** @param {unknown} words */
export const note = (words) => html`<p class="note">${words}</p>`;

/** @param {{ message: string }[]} notices */
export const notes = (notices) => notices.map(({ message }) => note(message));

/**
 * A warning, with its way out beside it.
 * @param {string} words
 * @param {unknown} [action]
 */
export const callout = (words, action) =>
  html`<div class="callout"><span>${words}</span>${action}</div>`;

/** @param {Event} event */
export const valueIn = (event) => /** @type {HTMLInputElement} */ (event.target).value;

/**
 * @template {string} Value
 * @param {readonly (readonly [Value, string])[]} choices Each value, and its words.
 * @param {Value | undefined} value
 * @param {(value: Value) => unknown} onChange
 * @param {{ name?: string, disabled?: boolean }} [options] `name` is for one with no label.
 */
export function select(choices, value, onChange, { name, disabled } = {}) {
  const change = (/** @type {Event} */ event) => onChange(/** @type {Value} */ (valueIn(event)));
  return html`<select aria-label=${name ?? nothing} ?disabled=${disabled} @change=${act(change)}>
    ${choices.map(
      ([key, words]) =>
        html`<option value=${key} .selected=${live(key === value)}>${words}</option>`,
    )}
  </select>`;
}

/**
 * @param {string[]} headings One that starts with ">" is of a column of figures.
 * @param {unknown[]} rows Each is its cells, or a whole <tr>.
 * @param {string} [kind] Its classes.
 */
export function table(headings, rows, kind) {
  const kinds = headings.map((heading) => (heading.startsWith(">") ? "figure" : nothing));
  const head = headings.map(
    (heading, i) => html`<th scope="col" class=${kinds[i]}>${heading.replace(">", "")}</th>`,
  );
  const cells = (/** @type {unknown[]} */ row) =>
    row.map((cell, i) => html`<td class=${kinds[i]}>${cell}</td>`);
  return html`<table class=${kind ?? nothing}>
    <thead>
      <tr>
        ${head}
      </tr>
    </thead>
    <tbody>
      ${rows.map((row) =>
        Array.isArray(row)
          ? html`<tr>
              ${cells(row)}
            </tr>`
          : row,
      )}
    </tbody>
  </table>`;
}

/**
 * @param {string} label
 * @param {(files: File[]) => unknown} take
 * @param {ButtonOptions} [options]
 */
export function chooseFiles(label, take, options) {
  /** @param {Event} event */
  function chosen(event) {
    const input = /** @type {HTMLInputElement} */ (event.target);
    const files = [...(input.files ?? [])];
    input.value = "";
    return take(files);
  }
  /** @param {MouseEvent} event */
  function open(event) {
    const { nextElementSibling } = /** @type {HTMLElement} */ (event.currentTarget);
    /** @type {HTMLInputElement} */ (nextElementSibling).click();
  }
  return html`${button(label, open, options)}<input
      type="file"
      multiple
      hidden
      @change=${act(chosen)}
    />`;
}

/**
 * One listener for an element's `dragover`, `dragleave` and `drop`. Files held over the element
 * give it the class "dropping".
 * @param {(files: File[], target: Element) => unknown} take
 */
export function drops(take) {
  const dropped = act(take);
  return (/** @type {DragEvent} */ event) => {
    event.preventDefault();
    /** @type {Element} */ (event.currentTarget).classList.toggle(
      "dropping",
      event.type === "dragover",
    );
    if (event.type !== "drop") return;
    dropped([...(event.dataTransfer?.files ?? [])], /** @type {Element} */ (event.target));
  };
}
