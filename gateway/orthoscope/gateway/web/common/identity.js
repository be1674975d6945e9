// How a patient and their images are named and described.

import { byDate } from "./ages.js";
import { table } from "./controls.js";
import { html } from "./ui.js";
import { capitalised, day, moment } from "./words.js";

/** @import { IdentityInput, Overruling, Sex, TimelineImage, TreatmentStage } from "../openapi.js" */

/** @typedef {[heading: string, identity: IdentityInput | undefined]} Column */

/** @type {[Sex, string][]} */
export const SEXES = [
  ["SEX_UNSPECIFIED", "Sex unknown"],
  ["SEX_FEMALE", "Female"],
  ["SEX_MALE", "Male"],
];
/** @type {[TreatmentStage, string][]} */
export const STAGES = [
  ["TREATMENT_STAGE_UNSPECIFIED", "Not recorded"],
  ["TREATMENT_STAGE_BEFORE", "Before treatment"],
  ["TREATMENT_STAGE_DURING", "During treatment"],
  ["TREATMENT_STAGE_AFTER", "After treatment"],
];

/**
 * Empty for the first choice, which is "unknown".
 * @param {[string, string][]} choices
 * @param {string} [value]
 */
const wordsFor = (choices, value) => choices.slice(1).find(([key]) => key === value)?.[1] ?? "";

/** @param {{ stage: TreatmentStage }} image */
export const stageOf = (image) => wordsFor(STAGES, image.stage);

/**
 * Each part in words, under the name that the server gives it in a refusal.
 * @param {IdentityInput} [identity]
 * @returns {Record<string, string>}
 */
export function partsOf({ name = "", patient_id = "", issuer, birth_date, sex } = {}) {
  return {
    name,
    ID: patient_id && issuer ? `${patient_id} (${issuer})` : patient_id,
    "birth date": birth_date ? day(birth_date) : "",
    sex: wordsFor(SEXES, sex),
  };
}

/**
 * @param {{ identity?: IdentityInput }} record
 * @param {string} [reference] A case's, for a record that has no name.
 */
export const nameOf = ({ identity }, reference) =>
  identity?.name || reference || identity?.patient_id || "Unnamed patient";

/**
 * @param {{ id: string, identity?: IdentityInput }} record
 * @param {string} [reference]
 */
export const patientLink = (record, reference) =>
  html`<a href="#/patients/${record.id}">${nameOf(record, reference)}</a>`;

/**
 * Such as "ID 1042 · born 14 Mar 2014 · Female".
 * @param {IdentityInput} [identity]
 */
export function particulars(identity) {
  const { ID, "birth date": born, sex } = partsOf(identity);
  return [ID && `ID ${ID}`, born && `born ${born}`, sex].filter(Boolean).join(" · ");
}

/** @param {IdentityInput} [identity] */
export const inFull = (identity) =>
  [identity?.name, particulars(identity)].filter(Boolean).join(" · ");

/**
 * @param {Column[]} columns
 * @param {string[]} differing The parts to mark.
 */
export function sideBySide(columns, differing) {
  const parts = columns.map(([, identity]) => partsOf(identity));
  const rows = Object.keys(parts[0]).map((name) => {
    const values = parts.map((part) => part[name] || "–");
    if (!differing.includes(name)) return [capitalised(name), ...values];
    const label = html`${capitalised(name)} <span class="bad">differs</span>`;
    return [label, ...values.map((value) => html`<b>${value}</b>`)];
  });
  return table(["Part", ...columns.map(([heading]) => heading)], rows, "identities");
}

/** @param {Overruling} overruling */
export function overruled({ differences, reason, author_name, time }) {
  return `Differs in ${differences.join(", ")}. Overruled by ${author_name}, ${moment(time)}: “${reason}”`;
}

/**
 * In order of date, each with `words` such as "14 Mar 2026, before treatment". Equal names get numbers.
 * @template {TimelineImage} Item
 * @param {Item[]} items
 */
export function namedInOrder(items) {
  const sorted = items.toSorted(byDate);
  const names = sorted.map(({ image }) =>
    [image.date ? day(image.date) : "No date", stageOf(image).toLowerCase()]
      .filter(Boolean)
      .join(", "),
  );
  return sorted.map((item, i) => {
    const isShared = names.indexOf(names[i]) !== names.lastIndexOf(names[i]);
    const number = names.slice(0, i + 1).filter((name) => name === names[i]).length;
    return { ...item, words: isShared ? `${names[i]} (${number})` : names[i] };
  });
}
