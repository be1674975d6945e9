// The list of exercises, and making and deleting one.

import { keyAdvice } from "../access/key-advice.js";
import { allPages, call } from "../common/api.js";
import { unsavedBadge } from "../common/badges.js";
import { button, field, table } from "../common/controls.js";
import { ask, askAndDo } from "../common/dialogs.js";
import { may, state } from "../common/state.js";
import { html, nothing, toast } from "../common/ui.js";
import { counted } from "../common/words.js";
import { draftName, dropDrafts } from "./exercise.js";

/** @import { Case, CaseFilm, Exercise } from "../openapi.js" */

/** @type {Record<string, [string, string]>} */
const STAGES = {
  STAGE_UNAIDED: ["", "Not submitted"],
  STAGE_ASSISTED: ["warn", "Half done"],
  STAGE_DONE: ["good", "Finished"],
};

const allExercises = async () =>
  (await allPages("GET /v1/exercises", {})).flatMap(({ exercises }) => exercises);

/**
 * @param {Case} held
 * @param {CaseFilm} film
 */
export async function makeExercise(held, film) {
  const courses = new Set(may("learn") ? (await allExercises()).map(({ course }) => course) : []);
  const view = () =>
    html`${field("Title", html`<input name="title" maxlength="200" autocomplete="off" required />`)}
      ${field("Course", html`<input name="course" maxlength="200" list="courses" autocomplete="off" required />`)}
      <datalist id="courses">
        ${[...courses].map((name) => html`<option value=${name}></option>`)}
      </datalist>
      <p class="note">
        Students get the film without its header or margins, and are scored against this tracing.
        They see the title, and it outlasts the patient's record, so name no patient.
      </p>
      <p class="note">
        The model is scored only on the points that you moved. To compare it with students fairly,
        place every point yourself.
      </p>`;
  const made = await askAndDo("Make an exercise", view, "Make it", ({ title, course }) =>
    call("POST /v1/cases/{case_id}/exercises", {
      case_id: held.id,
      film_id: film.image.id,
      title,
      course,
    }),
  );
  if (made) toast("The exercise is under Learn.");
}

/** @param {Exercise} exercise */
async function confirmDelete({ id, title, course }) {
  const { by_attempt } = await call("GET /v1/courseResults", { course });
  const names = by_attempt
    .filter(({ exercise_id, by_instructor }) => exercise_id === id && !by_instructor)
    .map(({ student_name }) => student_name);
  const lost = html`<p>
      The work and the scores of ${counted(names.length, "student")} go with it:
    </p>
    <p class="note file-names" tabindex="0">${names.join(", ")}</p>`;
  const view = () =>
    html`${names.length ? lost : html`<p>No student has submitted a tracing.</p>`}
      <p>The patient's case stays. This cannot be undone.</p>`;
  return (await ask(`Delete the exercise “${title}”?`, view, ["Keep it", "Delete"])) === "Delete";
}

export async function exercisesPage() {
  let exercises = await allExercises();
  for (const exercise of exercises) dropDrafts(exercise);
  const advice = may("teach")
    ? keyAdvice(
        "Make an exercise from the Case menu of an approved case. Make each student a key with:",
        {
          tenant: state.caller?.tenant,
          scope: "learn",
        },
      )
    : () => nothing;

  /** @param {Exercise} exercise */
  async function remove(exercise) {
    if (!(await confirmDelete(exercise))) return;
    await call("DELETE /v1/exercises/{exercise_id}", { exercise_id: exercise.id });
    dropDrafts({ ...exercise, film_deleted: true });
    exercises = await allExercises();
  }

  /** @param {Exercise} exercise */
  function row(exercise) {
    const { id, title, stage, film_deleted, landmark_codes } = exercise;
    const [kind, words] = STAGES[stage];
    return [
      html`<a href="#/learn/${id}">${title}</a>
        ${film_deleted ? html`<span class="badge">Film deleted</span>` : nothing}`,
      html`<span class="badge ${kind}">${words}</span> ${unsavedBadge(draftName(id, stage))}`,
      landmark_codes.length,
      ...(may("teach") ? [button("Delete…", () => remove(exercise))] : []),
    ];
  }

  const headings = ["Exercise", "Your work", ">Points", ...(may("teach") ? [">Action"] : [])];

  /** @param {[string, Exercise[]]} entry */
  function section([course, ofCourse]) {
    const results = html`<a href="#/course/${encodeURIComponent(course)}">The class's results</a>`;
    return html`<div class="row">
        <h2 class="grow">${course || "No course"}</h2>
        ${may("teach") ? results : nothing}
      </div>
      ${table(headings, ofCourse.toReversed().map(row), "roomy")}`;
  }

  function view() {
    const open = exercises.filter(
      ({ film_deleted, stage }) => may("teach") || !film_deleted || stage === "STAGE_DONE",
    );
    return html`<div class="sheet">
      <h1>Learn</h1>
      <p>
        Trace a film alone, then revise it beside the model's points. Both tracings are scored
        against the instructor's.
      </p>
      ${advice()} ${[...Map.groupBy(open, ({ course }) => course)].map(section)}
      ${open.length ? nothing : html`<p class="note">There is no exercise yet.</p>`}
    </div>`;
  }
  return { view };
}
