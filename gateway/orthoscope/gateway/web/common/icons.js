// Small pictures for controls, drawn here since fonts differ in which signs they have.

import { html, svg } from "./ui.js";

/** @param {unknown} shapes */
const icon = (shapes) =>
  html`<svg class="icon" viewBox="0 0 18 18" aria-hidden="true">${shapes}</svg>`;

export const SUN = icon(svg`<circle cx="9" cy="9" r="3" />
  <path d="M9 1.5v1.5M9 15v1.5M1.5 9H3M15 9h1.5M3.7 3.7l1 1M13.3 13.3l1 1M3.7 14.3l1-1M13.3 4.7l1-1" />`);
export const MOON = icon(svg`<path d="M15.5 10.5A6.7 6.7 0 1 1 7.5 2.5a5.7 5.7 0 0 0 8 8z" />`);
export const HALF = icon(svg`<circle cx="9" cy="9" r="6.5" />
  <path class="filled" d="M9 2.5a6.5 6.5 0 0 0 0 13z" />`);
