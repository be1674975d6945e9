// How figures and the API's names are written.
/** @import { Approval, CaseStatus } from "./openapi.js" */

/** @type {Record<string, string>} */
const UNITS = { deg: "°", mm: " mm", "%": "%", 1: "" };

/** @type {(value: number, digits?: number) => string} */
export const figure = (value, digits = 1) =>
  (Number(value.toFixed(digits)) || 0).toFixed(digits).replace("-", "−");
/** @type {(value: number, unit: string) => string} */
export const amount = (value, unit) => figure(value, unit === "1" ? 3 : 1) + UNITS[unit];
/** @param {string} text */
export const signed = (text) => (/^−|^[0.]+(?![\d.])/.test(text) ? text : `+${text}`);
/** @param {number} share */
export const percent = (share) => `${Math.round(100 * share)}%`;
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

/**
 * "Not assessed" for CROSSBITE_STATUS_NOT_ASSESSED, after a prefix of two words.
 * @param {string} value
 * @param {number} prefixWords
 */
export function named(value, prefixWords) {
  return capitalised(value.split("_").slice(prefixWords).join(" ").toLowerCase());
}

/**
 * A case's tone, and its words.
 * @param {{ approval?: Approval, status: CaseStatus }} item
 */
export function standing({ approval, status }) {
  if (approval) return ["good", "Approved"];
  if (status === "CASE_STATUS_EMPTY") return ["", "Empty"];
  return status === "CASE_STATUS_INCOMPLETE" ? ["bad", "Incomplete"] : ["warn", "To review"];
}
