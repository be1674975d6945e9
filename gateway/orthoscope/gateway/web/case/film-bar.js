// The line under a case's bar: which film is shown, and its own date, age and stage.

import { AGE_YEARS } from "../common/ages.js";
import { select } from "../common/controls.js";
import { namedInOrder, STAGES } from "../common/identity.js";
import { html, keyed, nothing } from "../common/ui.js";
import { years } from "../common/words.js";
import { choiceEdit, dateEdit, numberEdit } from "./edit-fields.js";

/** @import { AgeSource } from "../openapi.js" */
/** @import { Review } from "./review.js" */

/** @type {Record<AgeSource, string>} */
const SOURCES = {
  AGE_SOURCE_UNSPECIFIED: "unknown",
  AGE_SOURCE_IMAGE: "as given for this film",
  AGE_SOURCE_BIRTH_DATE: "from the birth date",
  AGE_SOURCE_HEADER: "from the film's header",
  AGE_SOURCE_CASE: "as given for the case",
};

/** @type {(words: string, control: unknown) => unknown} */
const labelled = (words, control) => html`<label class="row note">${words}${control}</label>`;

/**
 * The box holds an age only if a person gave one. Otherwise it shows the known age in grey.
 * @param {Review} review
 */
function age({ work, film, images }) {
  const listed = images.find(({ image }) => image.id === film?.image.id);
  if (!film || !listed)
    return labelled("Age", numberEdit(work, "patient/age_years", { ...AGE_YEARS, kind: "short" }));
  const { age_years = 0, age_source } = listed;
  const used = film.analysis.patient?.age_years ?? 0;
  const isOutdated = Math.abs(used - age_years) > 0.05;
  const placeholder = age_years ? String(Number(age_years.toFixed(1))) : "";
  return html`
    ${labelled("Age", numberEdit(work, `${film.image.id}/image/age_years`, { ...AGE_YEARS, kind: "short", placeholder }))}
    <span class="note age-source ${isOutdated ? "warn" : ""}"
      >${isOutdated ? `but these results are for ${used ? years(used) : "no age"}` : SOURCES[age_source]}</span
    >
  `;
}

/** @param {Review} review */
export function filmBar(review) {
  const { work, film } = review;
  if (!film) return html`<div class="film-bar">${age(review)}</div>`;
  const { id } = film.image;
  const films = namedInOrder(review.images.filter(({ is_film }) => is_film));
  const choices = films.map(({ image, words }) => /** @type {const} */ ([image.id, words]));
  const details = html`
    ${labelled("Date", dateEdit(work, `${id}/image/date`))}
    ${labelled("Stage", choiceEdit(work, `${id}/image/stage`, STAGES))} ${age(review)}
  `;
  return html`<div class="film-bar">
    ${films.length > 1 ? select(choices, id, (chosen) => review.showFilm(chosen), { name: "Film" }) : nothing}
    ${keyed(id, details)}
  </div>`;
}
