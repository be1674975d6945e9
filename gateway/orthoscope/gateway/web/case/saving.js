// Saving a case's edits, with each question that must be answered first.

import { hasCode } from "../common/api.js";
import { table } from "../common/controls.js";
import { ask, askAndDo } from "../common/dialogs.js";
import { namedInOrder } from "../common/identity.js";
import { state } from "../common/state.js";
import { html, toast } from "../common/ui.js";
import { moment } from "../common/words.js";
import { imageIdOf } from "./edits.js";

/** @import { Review } from "./review.js" */
/** @import { Work } from "./work.js" */

export const MOVED_ON =
  "Someone else changed this case, and you now see their revision. Check it, and try again.";

/**
 * An edit's label, with its film if there are several.
 * @param {Work} work
 * @param {{ name: string, label: string }} edit
 */
export function labelled(work, { name, label }) {
  const films = namedInOrder(work.view.images.filter(({ is_film }) => is_film));
  const film = films.length > 1 && films.find(({ image }) => image.id === imageIdOf(name));
  return film ? `${label} (${film.words})` : label;
}

/**
 * Shows both values of each conflict, and lets a person choose. Says whether they did.
 * @param {Review} review
 */
export async function settleConflicts({ work, news }) {
  const { conflicts } = work;
  const rows = conflicts.map((conflict) => {
    const { name, field, value, invalid } = conflict;
    const label = labelled(work, conflict);
    /** @type {(whose: string, words: string) => unknown} */
    const option = (whose, words) =>
      html`<label class="option"
        ><input
          type="radio"
          name=${name}
          value=${whose}
          required
          ?checked=${!field}
          aria-label="${label}, ${whose}: ${words}"
        />${words}</label
      >`;
    if (!field) return [label, option("theirs", "Its image was deleted"), "Goes with the image"];
    return [
      html`${label}<small>${field.apartFrom(value)}</small>`,
      option("theirs", field.show(field.saved)),
      option("yours", invalid?.text ?? field.show(value)),
    ];
  });
  const view = () => html`
    ${news.view()}
    <p>Someone else saved another value while you were editing. Choose which to keep.</p>
    <div class="scrolling">
      ${table(["You both changed", "Theirs", "Yours"], rows, "conflicts")}
    </div>
  `;
  const chosen = await askAndDo(
    "Someone else changed this case",
    view,
    "Keep these",
    (fields) => fields,
  );
  if (!chosen) return false;
  for (const { name, field } of conflicts) {
    if (chosen[name] === "yours") work.prefer(name, field?.replaces);
  }
  work.discard(conflicts.map(({ name }) => name).filter((name) => chosen[name] === "theirs"));
  return true;
}

/**
 * Says so if a box holds what is no value.
 * @param {Work} work
 */
export function refusesInvalid(work) {
  const [first] = work.invalid;
  if (first) toast(`Nothing is saved. ${labelled(work, first)}: ${first.invalid?.fault}`, "error");
  return Boolean(first);
}

/**
 * Saves on top of what others have saved. Says whether nothing is left unsaved.
 * @param {Review} review
 */
export async function save(review) {
  const { work } = review;
  if (work.isSending || !work.editable) return false;
  let mayEnd; // the revision whose approval a person has agreed to end
  // The case may move on during any wait, so each answer leads back to the first question.
  while (work.dirty) {
    const { approval, revision } = work.saved;
    const isOwnAndKnown = approval?.approver_id === state.caller?.id && !work.news.length;
    if (refusesInvalid(work)) return false;
    if (work.conflicts.length) {
      if (!(await settleConflicts(review))) return false;
    } else if (approval && !isOwnAndKnown && mayEnd !== revision) {
      const { approver_name, time } = approval;
      const view = () =>
        html`<p>
          ${approver_name} approved this case on ${moment(time)}. Saving ends that approval.
        </p>`;
      const label = "Save and end the approval";
      if ((await ask("End the approval?", view, [label, "Cancel"])) !== label) return false;
      mayEnd = revision;
    } else if (await sendUnlessMovedOn(work)) {
      toast(`Saved as revision ${work.saved.revision}.`);
      return !work.dirty;
    }
  }
  return true;
}

/**
 * If the case has moved on, it shows the newer revision and says no.
 * @param {Work} work
 */
export async function sendUnlessMovedOn(work) {
  try {
    await work.send();
    return true;
  } catch (error) {
    if (!hasCode(error, "CONFLICT")) throw error;
    await work.refresh();
    return false;
  }
}
