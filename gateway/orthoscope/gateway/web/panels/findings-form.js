// What the clinician found in the mouth.

import { choiceEdit, numberEdit, textEdit } from "../case/edit-fields.js";
import { field } from "../common/controls.js";
import { html } from "../common/ui.js";

/** @import { Work } from "../case/work.js" */

const MAX_NOTES = 10_000;

/**
 * @param {string} prefix
 * @param {Record<string, string>} names
 * @returns {[string | null, string][]}
 */
const choices = (prefix, names) => [
  [null, "Not recorded"],
  ...Object.entries(names).map(
    ([key, words]) => /** @type {[string, string]} */ ([`${prefix}_${key}`, words]),
  ),
];
const MOLARS = choices("MOLAR_RELATION", {
  CLASS_I: "Class I",
  HALF_CLASS_II: "Half Class II",
  CLASS_II: "Class II",
  HALF_CLASS_III: "Half Class III",
  CLASS_III: "Class III",
});
const DENTITIONS = choices("DENTITION", {
  PERMANENT: "Permanent",
  MIXED: "Mixed",
  PRIMARY: "Primary",
});
export const POSTERIOR_CROSSBITES = choices("POSTERIOR_CROSSBITE", {
  NONE: "None",
  ONE_SIDE: "One side",
  BOTH_SIDES: "Both sides",
});
/** @type {[boolean | null, string][]} */
const LIPS = [
  [null, "Not recorded"],
  [false, "Together"],
  [true, "Apart"],
];

/** @type {[name: string, words: string, choicesOrMaxMm: [unknown, string][] | number][]} */
const FIELDS = [
  ["upper_crowding_mm", "Upper crowding, mm", 30],
  ["lower_crowding_mm", "Lower crowding, mm", 30],
  ["curve_of_spee_mm", "Curve of Spee, mm", 10],
  ["right_molars", "Right molars", MOLARS],
  ["left_molars", "Left molars", MOLARS],
  ["dentition", "Dentition", DENTITIONS],
  ["upper_midline_mm", "Upper midline, mm right", 15],
  ["lower_midline_mm", "Lower midline, mm right", 15],
  ["lips_apart", "Lips at rest", LIPS],
  ["posterior_crossbite", "Posterior crossbite", POSTERIOR_CROSSBITES],
];

/** @param {Work} work */
export function findingsForm(work) {
  const fields = FIELDS.map(([name, words, kind]) =>
    field(
      words,
      Array.isArray(kind)
        ? choiceEdit(work, `findings/${name}`, kind)
        : numberEdit(work, `findings/${name}`, { min: -kind, max: kind }),
    ),
  );
  const remarks = textEdit(work, "findings/notes", { maxLength: MAX_NOTES, lines: 1 });
  return html`<div class="form">${fields} ${field("Notes", remarks)}</div>`;
}
