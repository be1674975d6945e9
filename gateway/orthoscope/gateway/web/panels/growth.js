// The shapes of C2 to C4, and the cervical stage that a clinician reads from them.

import { choiceEdit } from "../case/edit-fields.js";
import { field, table } from "../common/controls.js";
import { html, nothing } from "../common/ui.js";
import { amount, figure } from "../common/words.js";

/** @import { CaseFilm, Vertebra } from "../openapi.js" */
/** @import { Work } from "../case/work.js" */

/** Baccetti's stages. */
const STAGES = /** @type {const} */ ([
  [null, "Not entered"],
  [1, "CS1: flat lower borders, wedge shapes"],
  [2, "CS2: C2 concave"],
  [3, "CS3: C2 and C3 concave"],
  [4, "CS4: all concave; C3 and C4 wide"],
  [5, "CS5: C3 or C4 square"],
  [6, "CS6: C3 or C4 tall"],
]);
const PHASES = {
  GROWTH_PHASE_UNSPECIFIED: "",
  GROWTH_PHASE_BEFORE_PEAK: "before the growth peak (CS1 or CS2)",
  GROWTH_PHASE_AT_PEAK: "around the growth peak (CS3 or CS4)",
  GROWTH_PHASE_AFTER_PEAK: "after the growth peak (CS5 or CS6)",
};
const HEADINGS = ["Body", ">Concavity", ">Height / width", ">Front / rear"];

/** @param {number} [value] */
const percent = (value) => (value === undefined ? "–" : `${figure(value, 0)}%`);

/** @param {Vertebra} vertebra */
function row({ code, doubtful, concavity_percent, concavity_mm, height_percent, taper_percent }) {
  const doubt = html`<span class="review" title="Its outline is uncertain"> ●</span>`;
  const depth = concavity_mm === undefined ? "" : `${amount(concavity_mm, "mm")}, `;
  return [
    html`${code.toUpperCase()}${doubtful ? doubt : nothing}`,
    depth + percent(concavity_percent),
    percent(height_percent),
    percent(taper_percent),
  ];
}

/**
 * @param {Work} work
 * @param {CaseFilm} film
 */
export function growthStage(work, film) {
  const { vertebrae = [], stage_meaning, suggested_phase, note } = film.analysis.growth ?? {};
  const phase = suggested_phase && PHASES[suggested_phase];
  const shapes = html`${table(HEADINGS, vertebrae.map(row))}
    <p class="note">Concavity is the lower border's depth, and that over its width.</p>`;
  return html`<section aria-label="Growth stage">
    <h3>Growth stage</h3>
    ${vertebrae.length > 0 ? shapes : html`<p class="note">The vertebrae are not traced.</p>`}
    ${field("Cervical stage", choiceEdit(work, `${film.image.id}/cervical_stage`, STAGES))}
    ${stage_meaning ? html`<p>${stage_meaning}</p>` : nothing}
    ${phase ? html`<p><b>Suggested:</b> ${phase}.</p>` : nothing}
    ${note ? html`<p class="note">${note}</p>` : nothing}
  </section>`;
}
