// The questions before a deletion. Each names the patient, and the students' work that it touches.

import { call } from "../common/api.js";
import { ask } from "../common/dialogs.js";
import { nameOf, particulars } from "../common/identity.js";
import { html, nothing } from "../common/ui.js";
import { counted, day } from "../common/words.js";

/** @import { Case, Image, PatientExercise, PatientRecord, Timeline } from "../openapi.js" */

const WITHDRAWN = "Results that were sent to an EHR or a PACS are withdrawn where it allows that.";

/** @param {PatientExercise} exercise */
function fate({ title, course, finished, half_done }) {
  const stays = finished
    ? `The scores of ${counted(finished, "student")} stay, under this title, without the film or any tracing.`
    : "No student has finished it, so it is deleted.";
  const goes = half_done ? `The half-done work of ${counted(half_done, "student")} goes.` : "";
  return html`<li>“${title}”${course ? ` in ${course}` : ""}. ${stays} ${goes}</li>`;
}

/**
 * @param {object} question
 * @param {string} question.title
 * @param {PatientRecord} question.record
 * @param {string} question.erased What goes, in sentences.
 * @param {(exercise: PatientExercise) => boolean} question.touches
 * @param {string} [question.keep] The words of the button that declines.
 */
async function confirm({ title, record, erased, touches, keep = "Keep it" }) {
  const listed = await call("GET /v1/patients/{record_id}/exercises", { record_id: record.id });
  const exercises = listed.exercises.filter(touches);
  const teaching = html`<p>It ends ${counted(exercises.length, "exercise")}:</p>
    <ul>
      ${exercises.map(fate)}
    </ul>`;
  const view = () =>
    html`<p class="note">${particulars(record.identity)}</p>
      <p>${erased}</p>
      ${exercises.length ? teaching : nothing}
      <p>This cannot be undone.</p>`;
  return (await ask(title, view, [keep, "Delete"])) === "Delete";
}

/** @type {(films: number, photos: number) => string} */
const images = (films, photos) => `${counted(films, "film")} and ${counted(photos, "photo")}`;

/** @param {Timeline} timeline */
export function confirmDeletePatient({ record, cases, images: all }) {
  const films = all.filter(({ is_film }) => is_film).length;
  const approved = cases.filter(({ approval }) => approval).length;
  const held = `${counted(cases.length, "case")}${approved ? ` (${approved} approved)` : ""}`;
  return confirm({
    title: `Delete ${nameOf(record, cases[0]?.reference)}?`,
    record,
    erased: `This erases the record with ${held}, ${images(films, all.length - films)}, and every revision. ${WITHDRAWN}`,
    touches: () => true,
    keep: "Keep the patient",
  });
}

/** @param {Case} held */
export function confirmDeleteCase({ id, record, reference, approval, films, photos, revision }) {
  const which = `${approval ? "approved " : ""}case${reference ? ` “${reference}”` : ""}`;
  return confirm({
    title: `Delete this case of ${nameOf(record, reference)}?`,
    record,
    erased: `This erases the ${which} with ${images(films.length, photos.length)}, and its ${counted(revision, "revision")}. ${WITHDRAWN}`,
    touches: ({ case_id }) => case_id === id,
  });
}

/**
 * @param {Case} held
 * @param {Image} image
 */
export function confirmDeleteImage({ record, reference, approval, films }, { id, date }) {
  const kind = films.some(({ image }) => image.id === id) ? "film" : "photo";
  const ends = approval ? " The case's approval ends." : "";
  return confirm({
    title: `Delete this ${kind} of ${nameOf(record, reference)}?`,
    record,
    erased: `This erases the ${kind}${date ? ` of ${day(date)}` : ""}. Its results stay in the case's earlier revisions.${ends}`,
    touches: ({ image_id }) => image_id === id,
  });
}
