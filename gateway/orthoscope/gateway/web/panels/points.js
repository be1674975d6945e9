// Every landmark, and the card of the chosen one.

import { button, table } from "../common/controls.js";
import { landmarkDefinition } from "../common/definitions.js";
import { catalogue } from "../common/state.js";
import { act, html, nothing } from "../common/ui.js";
import { amount } from "../common/words.js";
import { kindOf } from "../viewer/marks.js";

/** @import { Landmark, ReviewReason } from "../openapi.js" */
/** @import { Panel } from "./panels.js" */
/** @import { Review } from "../case/review.js" */

/** @type {Record<ReviewReason, string>} */
const REASONS = {
  REVIEW_REASON_UNSPECIFIED: "",
  REVIEW_REASON_UNCERTAIN: "The model is unsure of it.",
  REVIEW_REASON_NETWORKS_DISAGREE: "The two networks put it in different places.",
  REVIEW_REASON_OFF_FILM: "It lies off the film, and no measurement uses it.",
  REVIEW_REASON_NOT_SHOWN: "The film shows nothing there, and no measurement uses it.",
  REVIEW_REASON_OFF_OUTLINE: "It lies off the outline that it belongs on.",
  REVIEW_REASON_ESTIMATED: "The film shows it poorly, so its place is an estimate.",
};
/** @type {Record<string, string>} */
const STATES = {
  review: "To check",
  detected: "Detected",
  derived: "Derived",
  placed: "By a person",
};

/** @param {Landmark} point */
const doubt = (point) => (point.origin === "ORIGIN_DETECTED" ? (point.radius95_px ?? 0) : 0);

/** @param {Landmark[]} points */
export const byNeedOfReview = (points) =>
  points.toSorted((a, b) => Number(b.needs_review) - Number(a.needs_review) || doubt(b) - doubt(a));

/**
 * @param {Review} review
 * @param {Landmark} [point]
 */
function radius({ film }, point) {
  if (!point?.radius95_px) return "";
  const scale = film?.analysis.calibration?.mm_per_px;
  return scale ? amount(point.radius95_px * scale, "mm") : `${Math.round(point.radius95_px)} px`;
}

/** @param {Review} review */
function about(review) {
  const { point, selected, film } = review.tracing;
  if (!point) {
    const gaps =
      film?.analysis.omitted.filter((gap) => gap.missing_landmarks.includes(selected)) ?? [];
    return `Not placed yet.${gaps.length ? ` It is needed for: ${gaps.map(({ name }) => name).join("; ")}.` : ""}`;
  }
  if (point.origin === "ORIGIN_PLACED") return "Placed by a person.";
  const reason = REASONS[point.review_reason ?? "REVIEW_REASON_UNSPECIFIED"];
  if (point.origin !== "ORIGIN_DERIVED") return `95% radius ${radius(review, point)}. ${reason}`;
  if (!point.radius95_px) return `Constructed from other points. ${reason}`;
  return `Derived from the outlines, to an estimated ${radius(review, point)}. ${reason}`;
}

/** @param {Review} review */
function action(review) {
  const { point, film, work } = review.tracing;
  if (!work.editable || !point) return nothing;
  if (point.origin !== "ORIGIN_PLACED") return button("Confirm", () => review.tracing.confirm());
  const isModels = film?.detection?.landmarks.some(({ code }) => code === point.code);
  return button(isModels ? "Back to the model's" : "Remove", () => review.tracing.giveBack());
}

/** @param {Review} review */
export function pointCard(review) {
  const { name, definition } = landmarkDefinition(review.tracing.selected);
  return html`<section class="card" aria-label="The chosen point">
    <h2>${review.tracing.selected} · ${name}</h2>
    <p>${definition}</p>
    <div class="row">
      <span class="grow ${review.tracing.point?.needs_review ? "review" : "note"}"
        >${about(review)}</span
      >
      ${action(review)}
    </div>
  </section>`;
}

/**
 * @param {Review} review
 * @returns {Panel}
 */
export function pointsPanel(review) {
  /** @type {(code: string, point?: Landmark) => unknown} */
  const row = (code, point) =>
    html`<tr
      class="choosable ${code === review.tracing.selected ? "chosen" : ""}"
      @click=${act(() => review.tracing.goTo(code))}
    >
      <td>
        <button type="button" class="plain"><b>${code}</b> ${landmarkDefinition(code).name}</button>
      </td>
      <td>
        <span class=${point ? kindOf(point) : "note"}
          >${point ? STATES[kindOf(point)] : "Not placed"}</span
        >
      </td>
      <td class="figure">${radius(review, point)}</td>
    </tr>`;

  function view() {
    const { film, points, work } = review.tracing;
    if (!film) return html`<p class="note">There is no film to trace.</p>`;
    const lacking = catalogue().landmarks.filter(
      ({ code }) => !points.some((point) => point.code === code),
    );
    const rows = [
      ...points.map((point) => row(point.code, point)),
      ...lacking.map(({ code }) => row(code)),
    ];
    const advice =
      "Choose a point that is not placed, then click the film. Its measurements then appear.";
    return html`${table(["Point", "State", ">95% radius"], rows)}
    ${work.editable ? html`<p class="note">${advice}</p>` : nothing}
    ${review.tracing.outlineEditor.list()}`;
  }
  return { view };
}
