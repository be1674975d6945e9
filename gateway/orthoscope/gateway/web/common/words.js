// How figures and the API's names are written.

/** @type {Record<string, string>} */
const UNITS = { deg: "°", mm: " mm", "%": "%", 1: "" };
/** It rounds a half as the server's sentences and reports do. */
const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0, roundingMode: "halfEven" });

/** @type {(value: number, digits?: number) => string} */
export const figure = (value, digits = 1) =>
  (Number(value.toFixed(digits)) || 0).toFixed(digits).replace("-", "−");
/** @type {(value: number, unit: string) => string} */
export const amount = (value, unit) => figure(value, unit === "1" ? 3 : 1) + UNITS[unit];
/** @param {string} text */
export const signed = (text) => (/^−|^[0.]+(?![\d.])/.test(text) ? text : `+${text}`);
/** @param {number} share */
export const percent = (share) => `${WHOLE.format(100 * share)}%`;
/** @param {string} time */
export const moment = (time) =>
  new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
/** @param {string} date */
export const day = (date) =>
  new Date(date).toLocaleDateString([], { dateStyle: "medium", timeZone: "UTC" });
/** @param {number} age */
export const years = (age) => `${Number(age.toFixed(1))} years`;
/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/**
 * Without the names of a request's fields, which the server adds in brackets for programs.
 * @param {string} message
 */
export const readable = (message) => message.replace(/ \(`\w+`\)/g, "");
