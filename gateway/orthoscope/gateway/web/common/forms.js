// Reading what a person types.

import { html, nothing } from "./ui.js";

const DAY_MS = 24 * 3600 * 1000;
export const FIRST_DAY = "1901-01-02";
export const lastDay = () => new Date(Date.now() + DAY_MS).toISOString().slice(0, 10);

/** @typedef {{ min: number, max: number }} Limits */

/**
 * A comma is a decimal point. An empty text is null.
 * @param {string} text
 * @param {Limits} limits
 * @returns {{ value?: number | null, fault?: string }}
 */
export function readNumber(text, { min, max }) {
  const plain = text.trim().replace(",", ".").replace("−", "-");
  if (!plain) return { value: null };
  const value = /^[-+]?(\d+\.?\d*|\.\d+)$/.test(plain) ? Number(plain) : Number.NaN;
  return value >= min && value <= max
    ? { value }
    : { fault: `Give a number from ${min} to ${max}.` };
}

/**
 * For a dialog, which stays open while it holds no such number. Read its text with `readNumber`.
 * @param {string} name
 * @param {Limits & { value?: number, required?: boolean }} options
 */
export function numberInput(name, { value, required, ...limits }) {
  /** @param {Event} event */
  function check(event) {
    const input = /** @type {HTMLInputElement} */ (event.target);
    input.setCustomValidity(readNumber(input.value, limits).fault ?? "");
  }
  return html`<input
    name=${name}
    inputmode="decimal"
    autocomplete="off"
    value=${value ?? nothing}
    ?required=${required}
    @input=${check}
  />`;
}

/**
 * For a dialog. It takes the days that the server takes.
 * @param {string} name
 * @param {string} [value]
 */
export const dateInput = (name, value) =>
  html`<input
    type="date"
    name=${name}
    min=${FIRST_DAY}
    max=${lastDay()}
    value=${value ?? nothing}
  />`;
