// The clinician's last word: correcting a model's conclusion, and showing whose word a result is.

import { button, field, select } from "../common/controls.js";
import { askAndDo } from "../common/dialogs.js";
import { html, nothing } from "../common/ui.js";
import { moment } from "../common/words.js";

/** @import { Case } from "../openapi.js" */
/** @import { Review } from "../case/review.js" */

const MAX_REASON = 500;
export const TEETH = "teeth"; // the choice whose value is typed, as FDI numbers
const TOOTH = "([1-4][1-8]|[5-8][1-5])";

/**
 * @typedef {object} Conclusion
 * @property {string} imageId Empty for the patient's.
 * @property {string} code
 * @property {string} name For people, in lower case.
 * @property {string} own What the model says, in words.
 * @property {readonly (readonly [string, string])[]} choices Each value, and its words.
 * @property {(value: string) => string[]} [ends] The conclusions that a value leaves no room for.
 */

/**
 * @param {string} imageId
 * @param {string} code
 */
export const editName = (imageId, code) => `override/${imageId}/${code}`;

/**
 * @param {Case} stored
 * @param {string} imageId
 * @param {string} code
 */
export const overrideOf = (stored, imageId, code) =>
  stored.overrides.find((each) => each.image_id === imageId && each.conclusion === code);

/**
 * @param {Review} review
 * @param {Conclusion} conclusion
 */
export const correctButton = (review, conclusion) =>
  review.work.editable
    ? button("Correct", () => correct(review, conclusion), {
        kind: "correct",
        name: `Correct ${conclusion.name}`,
      })
    : nothing;

/**
 * Who overrode it and why, and what the model says. Nothing, if it is the model's own.
 * @param {Review} review
 * @param {Conclusion} conclusion
 */
export function whoseWord(review, { imageId, code, name, own }) {
  const override = overrideOf(review.shown, imageId, code);
  if (!override) return nothing;
  const isSaved = overrideOf(review.work.saved, imageId, code)?.time === override.time;
  const takeBack = () => review.work.set({ [editName(imageId, code)]: null });
  return html`<div class="last-word">
    <p>
      <b>Stated by the clinician</b>
      (${override.author_name}, ${isSaved ? moment(override.time) : "not saved yet"}).
      ${override.reason}
    </p>
    <div class="row screen-only">
      <span class="note grow">The model's answer: ${own}</span>
      ${
        review.work.editable
          ? button("Take back", takeBack, { name: `Take back ${name}` })
          : nothing
      }
    </div>
  </div>`;
}

/**
 * @param {Review} review
 * @param {Conclusion} conclusion
 */
async function correct(review, { imageId, code, name, own, choices, ends }) {
  const edit = editName(imageId, code);
  const earlier = /** @type {{ value: string, reason: string } | null} */ (review.work.get(edit));
  const teeth = earlier && !choices.some(([value]) => value === earlier.value) ? earlier.value : "";
  let chosen = teeth ? TEETH : (earlier?.value ?? "");
  const ended = () =>
    (ends?.(chosen) ?? [])
      .map((other) => editName(imageId, other))
      .filter((each) => review.work.get(each));
  /** @param {string} value */
  function choose(value) {
    chosen = value;
  }
  const view = () => html`
    <p class="note">The model's answer: ${own}</p>
    ${field("Your answer", select([["", "The model's"], ...choices], chosen, choose))}
    ${chosen === TEETH ? field("Teeth, as FDI numbers", teethInput(teeth)) : nothing}
    ${chosen ? field("Reason, if you like", reasonInput(earlier?.reason)) : nothing}
    ${ended().length ? html`<p class="callout">Your findings on this photo go with it.</p>` : nothing}
    <p class="note">Reports give your answer, your name and your reason. The model's is kept.</p>
  `;
  await askAndDo(`Correct ${name}`, view, "Apply", (typed) => {
    const value = chosen === TEETH ? inOrder(typed.teeth) : chosen;
    review.work.set({
      ...Object.fromEntries(ended().map((other) => [other, null])),
      [edit]: value ? { value, reason: typed.reason.trim().replace(/\s+/g, " ") } : null,
    });
  });
}

/** @param {string} teeth */
const teethInput = (teeth) =>
  html`<input
    name="teeth"
    required
    autocomplete="off"
    placeholder="15, 25"
    pattern=${`[ ,;]*${TOOTH}([ ,;]+${TOOTH})*[ ,;]*`}
    title="FDI numbers with commas between them, such as 15, 25"
    value=${teeth}
  />`;

/** @param {string} [reason] */
const reasonInput = (reason = "") =>
  html`<input name="reason" maxlength=${MAX_REASON} autocomplete="off" value=${reason} />`;

/**
 * As the server stores them, so that the same teeth are no change.
 * @param {string} teeth
 */
const inOrder = (teeth) => [...new Set(teeth.match(/\d+/g))].sort().join(", ");
