// Controls that each show one of a case's edits by its name, and change it.

import { select, valueIn } from "../common/controls.js";
import { FIRST_DAY, lastDay, readNumber } from "../common/forms.js";
import { act, html, live, nothing } from "../common/ui.js";

/** @import { Limits } from "../common/forms.js" */
/** @import { Work } from "./work.js" */

/**
 * @typedef {object} Options
 * @property {string} [label] What it is called, if no <label> holds it.
 * @property {string} [kind] Its classes.
 * @property {string} [placeholder]
 */

/**
 * @param {Work} work
 * @param {string} name
 * @param {Limits & Options} options
 */
export function numberEdit(work, name, { label, kind, placeholder, ...limits }) {
  const { text, fault } = work.box(name);
  const type = (/** @type {Event} */ event) =>
    work.type(name, valueIn(event), readNumber(valueIn(event), limits));
  // A phone's decimal keyboard has no minus sign.
  return html`<input
    inputmode=${limits.min < 0 ? "text" : "decimal"}
    autocomplete="off"
    class=${kind ?? nothing}
    placeholder=${placeholder ?? nothing}
    aria-label=${label ?? nothing}
    aria-invalid=${Boolean(fault)}
    title=${fault || nothing}
    ?disabled=${!work.editable}
    .value=${live(text)}
    @input=${act(type)}
    @blur=${act(() => work.endTyping())}
  />`;
}

/**
 * @param {Work} work
 * @param {string} name
 * @param {Options} [options]
 */
export function dateEdit(work, name, { label, kind } = {}) {
  const { text, fault } = work.box(name);
  /** @param {Event} event */
  function type(event) {
    const { value, validity } = /** @type {HTMLInputElement} */ (event.target);
    const read = validity.valid
      ? { value: value || null }
      : { fault: "Give a whole date, from 1901 to today." };
    work.type(name, value, read);
  }
  // A date that is half typed or half deleted fires no `input`.
  return html`<input
    type="date"
    min=${FIRST_DAY}
    max=${lastDay()}
    class=${kind ?? nothing}
    aria-label=${label ?? nothing}
    aria-invalid=${Boolean(fault)}
    title=${fault || nothing}
    ?disabled=${!work.editable}
    .value=${live(text)}
    @input=${act(type)}
    @keyup=${act(type)}
    @blur=${act(() => work.endTyping())}
  />`;
}

/**
 * @param {Work} work
 * @param {string} name
 * @param {Options & { maxLength: number, lines?: number }} options With `lines`, it takes several.
 */
export function textEdit(work, name, { label, kind, placeholder, maxLength, lines }) {
  const text = live(String(work.get(name) ?? ""));
  const type = act((/** @type {Event} */ event) =>
    work.set({ [name]: valueIn(event) || null }, name),
  );
  if (lines) {
    return html`<textarea
      rows=${lines}
      maxlength=${maxLength}
      aria-label=${label ?? nothing}
      ?disabled=${!work.editable}
      .value=${text}
      @input=${type}
    ></textarea>`;
  }
  return html`<input
    maxlength=${maxLength}
    autocomplete="off"
    class=${kind ?? nothing}
    placeholder=${placeholder ?? nothing}
    aria-label=${label ?? nothing}
    ?disabled=${!work.editable}
    .value=${text}
    @input=${type}
  />`;
}

/**
 * @param {Work} work
 * @param {string} name
 * @param {readonly (readonly [unknown, string])[]} choices Each value, and its words. The first
 *   stands for none.
 * @param {Options} [options]
 */
export function choiceEdit(work, name, choices, { label } = {}) {
  const chosen = Math.max(
    0,
    choices.findIndex(([value]) => value === work.get(name)),
  );
  /** @type {[string, string][]} */
  const numbered = choices.map(([, words], i) => [String(i), words]);
  const choose = (/** @type {string} */ i) =>
    work.set({ [name]: i === "0" ? null : choices[Number(i)][0] });
  return select(numbered, String(chosen), choose, { name: label, disabled: !work.editable });
}
