// The two menus of a case: its downloads, and what else can be done with it.

import { call, download } from "../common/api.js";
import { button, chooseFiles } from "../common/controls.js";
import { ask } from "../common/dialogs.js";
import { nameOf } from "../common/identity.js";
import { whyNot } from "../common/rights.js";
import { html, nothing, toast } from "../common/ui.js";
import { analyseAgain } from "../panels/callouts.js";
import { confirmDeleteCase } from "../patients/deleting.js";
import { makeExercise } from "../teaching/courses.js";
import { MOVED_ON, save } from "./saving.js";

/** @import { Review } from "./review.js" */

const DOWNLOADS = /** @type {const} */ ([
  ["PDF report", "pdf"],
  ["CSV table", "csv"],
  ["Tracing as PNG", "png"],
  ["Tracing as SVG", "svg"],
  ["DICOM results", "zip"],
]);

/**
 * The end of the film's id tells apart two films of one day, or of none.
 * @param {Review} review
 */
function fileName({ work: { saved }, film }) {
  const ofFilm = film
    ? [film.image.date, `film ${film.image.id.slice(-6)}`]
    : ["photos", saved.id.slice(-6)];
  const parts = [saved.reference || nameOf(saved.record), ...ofFilm, `revision ${saved.revision}`];
  return parts.filter(Boolean).join(" ");
}

/**
 * @param {Review} review
 * @param {(typeof DOWNLOADS)[number][1]} format
 */
async function fetchFile(review, format) {
  const { work } = review;
  const seen = work.saved.revision;
  if (!work.isPast) await work.check();
  if (work.saved.revision !== seen) return toast(`Nothing was downloaded. ${MOVED_ON}`, "error");
  if (work.dirty) {
    const view = () => html`<p>A download holds only what is saved.</p>`;
    const answer = await ask("Save first?", view, ["Save and download", "Cancel"]);
    if (answer !== "Save and download" || !(await save(review))) return;
  }
  const request = {
    case_id: work.saved.id,
    film_id: review.film?.image.id,
    revision: work.saved.revision,
  };
  const name = `${fileName(review)}.${format}`;
  if (format === "zip") await download("GET /v1/cases/{case_id}/dicom", request, name);
  else await download("GET /v1/cases/{case_id}/report", { ...request, format }, name);
}

/** @param {Review} review */
async function removeCase({ work }) {
  if (!(await confirmDeleteCase(work.saved))) return;
  await call("DELETE /v1/cases/{case_id}", { case_id: work.saved.id });
  work.draft.clear();
  location.hash = "#/";
}

/**
 * One that cannot be chosen says why.
 * @param {string} label
 * @param {() => unknown} choose
 * @param {string} obstacle
 */
const item = (label, choose, obstacle) =>
  html`${button(label, choose, { disabled: Boolean(obstacle) })}${obstacle ? html`<small>${obstacle}</small>` : nothing}`;

/** @param {Review} review */
function caseItems(review) {
  const { work, film } = review;
  const { saved } = work;
  const noFilm = film ? "" : "The case has no film.";
  const unapproved = saved.approval && !work.dirty ? "" : "Approve the case first.";
  const exercise = item(
    "Make an exercise…",
    () => film && makeExercise(saved, film),
    whyNot("teach") || noFilm || unapproved,
  );
  if (!work.editable)
    return html`${exercise}
      <hr />
      <small>${whyNot("write")}</small>`;
  return html`
    ${chooseFiles("Add a film or photos…", (files) => review.add(files))}
    ${item("Analyse again", () => analyseAgain(review), saved.status === "CASE_STATUS_EMPTY" ? "The case has no image." : "")}
    ${exercise}
    <hr />
    ${item("Delete this film…", () => film && review.removeImage(film.image), noFilm)}
    ${button("Delete the case…", () => removeCase(review))}
  `;
}

/**
 * @param {string} label
 * @param {string} id
 * @param {unknown} items
 */
function menu(label, id, items) {
  const close = (/** @type {Event} */ event) =>
    /** @type {HTMLElement} */ (event.currentTarget).hidePopover();
  return html`<button type="button" popovertarget=${id}>${label} ▾</button>
    <div class="menu" id=${id} popover @click=${close}>${items}</div>`;
}

/** @param {Review} review */
export function caseMenus(review) {
  const { work, film } = review;
  const downloads = DOWNLOADS.map(([label, format]) => {
    const isOffered = film || (format === "pdf" && work.saved.photos.length > 0);
    return button(label, () => fetchFile(review, format), { disabled: !isOffered });
  });
  return html`${menu("Download", "downloads", downloads)}
  ${work.isPast ? nothing : menu("Case", "case-menu", caseItems(review))}`;
}
