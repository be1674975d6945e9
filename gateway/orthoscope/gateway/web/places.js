// Which place the address names, and showing it.

import { reviewPage } from "./case/review.js";
import { ApiError, forgetPictures } from "./common/api.js";
import { whyNot } from "./common/rights.js";
import { may, state } from "./common/state.js";
import { html, nothing, update } from "./common/ui.js";
import { casesPage } from "./patients/cases.js";
import { patientsPage } from "./patients/patients.js";
import { timelinePage } from "./patients/timeline.js";
import { coursePage } from "./teaching/course-results.js";
import { exercisesPage } from "./teaching/courses.js";
import { exercisePage } from "./teaching/exercise.js";

/** @import { Page } from "./common/state.js" */

/**
 * An address, the scope that it needs, and its page.
 * @typedef {[RegExp, string, (...parts: string[]) => Promise<Page>]} Place
 */

/** @type {Place[]} */
const PLACES = [
  [/^#\/cases\/(\w+)(?:\/(\d+))?$/, "read", reviewPage],
  [/^#\/cases\/(\w+)\/images\/(\w+)$/, "read", (id, imageId) => reviewPage(id, undefined, imageId)],
  [/^#\/cases$/, "read", () => casesPage("All cases")],
  [/^#\/review$/, "read", () => casesPage("To review")],
  [/^#\/patients\/(\w+)$/, "read", timelinePage],
  [/^#\/learn$/, "learn", exercisesPage],
  [/^#\/learn\/(\w+)$/, "learn", exercisePage],
  [/^#\/course\/(.*)$/, "teach", (name) => coursePage(decodeURIComponent(name))],
];

/** @returns {Place} */
const home = () =>
  may("learn") && !may("read") ? [/^/, "learn", exercisesPage] : [/^/, "read", patientsPage];

/** @param {string} why */
const refusal = (why) => ({
  view: () =>
    html`<div class="sheet">
      <h1>This cannot be shown</h1>
      <p>${why}</p>
    </div>`,
});

/** @returns {Promise<Page>} */
async function pageHere() {
  const [pattern, scope, make] = PLACES.find(([each]) => each.test(location.hash)) ?? home();
  if (!may(scope)) return refusal(whyNot(scope));
  try {
    return await make(...(location.hash.match(pattern) ?? []).slice(1));
  } catch (error) {
    if (!(error instanceof ApiError)) console.error(error);
    return refusal(error instanceof Error ? error.message : String(error));
  }
}

export async function showPlace() {
  const loading = { view: () => html`<p class="sheet note">Loading…</p>` };
  state.page?.leave?.();
  state.page = loading;
  forgetPictures();
  update();
  const page = await pageHere();
  if (state.page === loading) state.page = page;
  else page.leave?.(); // the person has gone on meanwhile
  update();
}

export function placesView() {
  const isLearning = /^#\/(learn|course)/.test(location.hash) || !may("read");
  const inCases = /^#\/(cases|review)/.test(location.hash);
  /** @type {(href: string, words: string, isHere: boolean) => unknown} */
  const link = (href, words, isHere) =>
    html`<a href=${href} aria-current=${isHere ? "page" : nothing}>${words}</a>`;
  return [
    may("read") ? link("#/", "Patients", !isLearning && !inCases) : nothing,
    may("read") ? link("#/cases", "Cases", inCases) : nothing,
    may("learn") ? link("#/learn", "Learn", isLearning) : nothing,
  ];
}
