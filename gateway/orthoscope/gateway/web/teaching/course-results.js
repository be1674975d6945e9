// A class's results: its figures, each attempt, and the downloads.

import { call, download } from "../common/api.js";
import { button, table } from "../common/controls.js";
import { ask } from "../common/dialogs.js";
import { html, nothing } from "../common/ui.js";
import { classScores, errorCell } from "./scores.js";

/** @import { AttemptRow } from "../openapi.js" */

/** @param {AttemptRow} attempt */
function standing({ by_instructor, figures, could_know_answers }) {
  if (by_instructor) return html`<small>Instructor: not counted</small>`;
  if (!figures) return html`<small>Half done: not counted</small>`;
  return could_know_answers
    ? html`<small><span class="warn">Could know the answers</span></small>`
    : nothing;
}

/** @param {string} course */
export async function coursePage(course) {
  const load = () => call("GET /v1/courseResults", { course });
  let results = await load();

  /** @param {boolean} by_point */
  function save(by_point) {
    const name = `${course || "results"} by ${by_point ? "point" : "attempt"}.csv`;
    return download("GET /v1/courseResults:export", { course, by_point }, name);
  }

  /** @param {AttemptRow} attempt */
  async function remove({ exercise_id, student_id, student_name, title }) {
    const view = () =>
      html`<p>
          Their tracings of “${title}” and their scores for it are deleted. This cannot be undone.
        </p>
        <p>They may then do it again. The results will say that they could know the answers.</p>`;
    const answer = await ask(`Remove the attempt of ${student_name}?`, view, ["Keep it", "Remove"]);
    if (answer !== "Remove") return;
    await call("DELETE /v1/exercises/{exercise_id}/attempt", { exercise_id, student_id });
    results = await load();
  }

  function attempts() {
    const byName = Map.groupBy(results.by_attempt, ({ student_name }) => student_name);
    const rows = results.by_attempt.map((attempt) => {
      const { student_name, student_id, title, figures } = attempt;
      const hasNamesake = byName.get(student_name)?.some((each) => each.student_id !== student_id);
      return [
        html`${student_name} ${hasNamesake ? html`<small>${student_id}</small>` : nothing}
        ${standing(attempt)}`,
        title,
        errorCell(figures?.unaided),
        errorCell(figures?.assisted),
        button("Remove…", () => remove(attempt)),
      ];
    });
    return html`<h2>By attempt</h2>
      ${table(["Student", "Exercise", ">Alone", ">With model", ">Action"], rows)}`;
  }

  function view() {
    const disabled = !results.attempts;
    return html`<div class="sheet results" tabindex="0">
      <div class="row">
        <h1 class="grow">${course || "Results"}</h1>
        ${button("CSV by attempt", () => save(false), { disabled })}
        ${button("CSV by point", () => save(true), { disabled })}
      </div>
      <p class="note">Students: ${results.students}. Finished attempts: ${results.attempts}.</p>
      ${classScores(results)} ${results.by_attempt.length ? attempts() : nothing}
    </div>`;
  }
  return { view };
}
