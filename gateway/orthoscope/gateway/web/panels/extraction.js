// The findings, the plans on a chart of the teeth, and the space analysis.

import { button, notes, table } from "../common/controls.js";
import { html, nothing } from "../common/ui.js";
import { amount } from "../common/words.js";
import { findingsForm } from "./findings-form.js";
import { correctButton, TEETH, whoseWord } from "./overrides.js";

/** @import { CaseFilm, Extraction, Plan, SpaceItem } from "../openapi.js" */
/** @import { Conclusion } from "./overrides.js" */
/** @import { Review } from "../case/review.js" */
/** @import { Work } from "../case/work.js" */

const MISSING = "findings/missing_teeth";
const PLACES = [1, 2, 3, 4, 5, 6, 7];
/** @type {Conclusion["choices"]} */
const CHOICES = [
  ["none", "No extraction"],
  [TEETH, "Extract these teeth"],
  ["undecided", "Undecided"],
];

/** @param {Review} review */
export function extractionPanel(review) {
  function view() {
    const { film, work } = review;
    return html`${findingsForm(work)} ${chart(work, film?.analysis.extraction)}
    ${film ? result(review, film) : html`<p class="note">A plan needs a film.</p>`}`;
  }
  return { view };
}

/**
 * @param {Work} work
 * @param {Extraction | undefined} extraction
 */
function chart(work, extraction) {
  const missing = /** @type {number[] | null} */ (work.get(MISSING)) ?? [];
  const first = extraction?.clinician ? "clinician's" : "primary";

  /** @param {number} number */
  function tooth(number) {
    const isGone = missing.includes(number);
    const others = missing.filter((other) => other !== number);
    const toggled = isGone ? others : [...others, number].sort();
    const plan = /** @type {const} */ (["primary", "alternate"]).find((name) =>
      extraction?.[name]?.teeth.includes(number),
    );
    const fate = plan ? `, extracted in the ${plan === "primary" ? first : plan} plan` : "";
    return button(number, () => work.set({ [MISSING]: toggled.length ? toggled : null }), {
      kind: `tooth t${number % 10} ${plan ?? ""}`,
      name: `${number}${fate}`,
      pressed: isGone,
      disabled: !work.editable,
    });
  }

  /**
   * @param {number} right
   * @param {number} left
   */
  const arch = (right, left) =>
    [...PLACES.toReversed().map((n) => right + n), ...PLACES.map((n) => left + n)].map(tooth);

  return html`<div class="teeth" role="group" aria-label="Teeth. Press one that is missing.">
    <div class="upper">${arch(10, 20)}</div>
    <div class="lower">${arch(40, 30)}</div>
    <p class="note">
      The patient's right is on the left. <span class="bad">Filled: ${first} plan.</span>
      ${extraction?.clinician ? nothing : html`<span class="warn">Dashed: alternate only.</span>`}
      ${work.editable ? "Press a tooth to mark it missing." : nothing}
    </p>
  </div>`;
}

/**
 * @param {Review} review
 * @param {CaseFilm} film
 */
function result(review, film) {
  const { extraction } = film.analysis;
  if (!extraction) return html`<p class="note">No plan is stored with this revision.</p>`;
  const own = film.model_extraction ?? extraction;
  /** @type {Conclusion} */
  const conclusion = {
    imageId: film.image.id,
    code: "extraction",
    name: "the extraction plan",
    own: own.primary ? `${own.primary.name}.` : `no plan. ${own.reason}`,
    choices: CHOICES,
  };
  const none = extraction.clinician ? "Undecided" : "No plan";
  return html`
    <div class="row headline">
      <h2 class="verdict grow">${extraction.primary?.name ?? none}</h2>
      ${correctButton(review, conclusion)}
    </div>
    ${extraction.clinician ? whoseWord(review, conclusion) : suggestion(extraction)}
    ${spaceAnalysis(extraction)} ${notes(extraction.notices)}
  `;
}

/** @param {Extraction} extraction */
function suggestion({ primary, alternate, guideline, basis, borderline, tipping_points, reason }) {
  if (!primary) return html`<p class="callout">${reason}</p>`;
  /**
   * @param {string} term
   * @param {Plan | undefined} plan
   */
  const other = (term, plan) =>
    plan ? html`<p><b>${term}: ${plan.name}.</b> ${plan.reason}</p>` : nothing;
  return html`
    <div class="row">
      <span class="badge"
        >${basis === "EXTRACTION_BASIS_GUIDELINE" ? "Guideline-based" : "The clinic's model"}</span
      >
      ${borderline ? html`<span class="badge warn">Borderline</span>` : nothing}
    </div>
    <p>${primary.reason}</p>
    ${other("Alternate", alternate)} ${other("Guideline", guideline)}
    ${tipping_points.map((tip) => html`<p class="note">${tip}</p>`)}
  `;
}

/** @param {Extraction} extraction */
function spaceAnalysis({ upper, lower, allowance, allowance_mm }) {
  if (!(upper && lower)) return nothing;
  /**
   * @param {string} words
   * @param {number} mm
   * @param {SpaceItem[]} items
   */
  const sum = (words, mm, items) => [
    html`<tr class="total">
      <td>${words}</td>
      <td class="figure">${amount(mm, "mm")}</td>
    </tr>`,
    ...items.map((item) => [
      html`${item.name}<small>${item.reason}</small>`,
      amount(item.mm, "mm"),
    ]),
  ];
  return table(
    ["Space", ">Size"],
    [
      ...sum("The upper arch needs", upper.needed_mm, upper.items),
      ...sum("The lower arch needs", lower.needed_mm, lower.items),
      ...sum("Each arch can find", allowance_mm, allowance),
    ],
  );
}
