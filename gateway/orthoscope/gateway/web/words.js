// @ts-nocheck
// biome-ignore-all lint: not ported yet
// How figures and the API's names are written.

const UNITS = { deg: "°", mm: " mm", "%": "%", 1: "" };

export const figure = (value, digits = 1) =>
  (+value.toFixed(digits) || 0).toFixed(digits).replace("-", "−");
export const amount = (value, unit) => figure(value, unit === "1" ? 3 : 1) + UNITS[unit];
export const signed = (text) => (/^−|^[0.]+(?![\d.])/.test(text) ? text : `+${text}`);
export const percent = (share) => `${Math.round(100 * share)}%`;
export const moment = (time) =>
  new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
export const day = (date) =>
  new Date(date).toLocaleDateString([], { dateStyle: "medium", timeZone: "UTC" });
export const years = (age) => `${+age.toFixed(1)} years`;
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

// What the server says to a program, and what the page says instead.
const FOR_PEOPLE = [
  [" If it is the same patient, say why in overrule_reason.", ""],
  ["overrule_reason", "the reason"],
  [", with `retrace`", ""],
  ['The film "after" has the later date but', "The film with the later date has"],
  [
    'The film "after" has a lower age than "before".',
    "The film that you call the later has the lower age.",
  ],
  ["Swap the two films.", "Choose the other order, or correct the ages."],
  ["other_record_id must name", "Choose"],
  [
    "It is not a lateral cephalogram. It is not an intraoral photograph.",
    "It is neither a lateral cephalogram nor an intraoral photo.",
  ],
];
export const readable = (message) =>
  FOR_PEOPLE.reduce((text, [theirs, ours]) => text.replaceAll(theirs, ours), message);

/** "Not assessed" for CROSSBITE_STATUS_NOT_ASSESSED, after a prefix of two words. */
export function named(value, prefixWords) {
  return capitalised(value.split("_").slice(prefixWords).join(" ").toLowerCase());
}

export function standing(item) {
  if (item.approval) return ["good", "Approved"];
  return (
    { CASE_STATUS_EMPTY: ["", "Empty"], CASE_STATUS_INCOMPLETE: ["bad", "Incomplete"] }[
      item.status
    ] ?? ["warn", "To review"]
  );
}
