// The chosen analysis, against its norms.

import { scaleUndoing } from "../case/ruler.js";
import { call } from "../common/api.js";
import { button, select, table } from "../common/controls.js";
import { chooseAnalysis, chosenAnalysis } from "../common/definitions.js";
import { resource } from "../common/resource.js";
import { whyNot } from "../common/rights.js";
import { catalogue, may } from "../common/state.js";
import { act, html, nothing } from "../common/ui.js";
import { amount, figure } from "../common/words.js";
import { callouts } from "./callouts.js";
import { growthStage } from "./growth.js";

/** @import { Analysis, Measurement, MeasureRequest } from "../openapi.js" */
/** @import { Panel } from "./panels.js" */
/** @import { Review } from "../case/review.js" */

/** The gauge ends this many spreads from the mean. */
const MAX_Z = 4;

/** @param {Measurement} measurement */
function gauge({ norm, z_score = 0 }) {
  if (!norm) return nothing;
  const left = 50 + (50 * Math.max(-MAX_Z, Math.min(MAX_Z, z_score))) / MAX_Z;
  return html`<span class="gauge" role="img" aria-label="z ${z_score}"
    ><i .style=${`left: ${left}%`}></i
  ></span>`;
}

/** @param {Measurement} [measurement] */
function toneOf(measurement) {
  if (!measurement?.norm) return "";
  const far = Math.abs(measurement.z_score ?? 0);
  if (far > 2) return "bad";
  return far > 1 ? "warn" : "good";
}

/**
 * @param {Analysis} analysis
 * @param {string} wanted
 */
function lookUp({ measurements, omitted }, wanted) {
  const isIt = (/** @type {{ code: string }} */ { code }) => code === wanted;
  return {
    definition: catalogue().measurements.find(isIt),
    measured: measurements.find(isIt),
    gap: omitted.find(isIt),
  };
}

/**
 * @param {Review} review
 * @param {ReturnType<typeof lookUp>} found
 */
function details(review, { definition, measured, gap }) {
  const source = catalogue().norm_sets.find(({ code }) => code === measured?.norm?.norm_set);
  const { interval95, unit = "", note } = measured ?? {};
  const sentences = [
    interval95 &&
      `95% interval: ${figure(interval95.low, unit === "1" ? 3 : 1)} to ${amount(interval95.high, unit)}.`,
    note,
    source && `Norm: ${source.citation}.`,
    !may("analyze") && `Its lines are not drawn. ${whyNot("analyze")}`,
  ];
  /** @type {(words: string, codes?: string[]) => unknown[]} */
  const points = (words, codes = []) =>
    codes.map((code) => button(`${words} ${code}`, () => review.tracing.goTo(code)));
  return html`<tr class="details">
    <td colspan="4">
      <p>${definition?.definition}</p>
      <p class="note">${sentences.filter(Boolean).join(" ")}</p>
      <div class="row">
        ${points("Check", measured?.doubtful_landmarks)}
        ${review.work.editable ? points("Place", gap?.missing_landmarks) : nothing}
      </div>
    </td>
  </tr>`;
}

/**
 * @param {Review} review
 * @returns {Panel}
 */
export function measurementsPanel(review) {
  /** The code of the measurement whose row is open, and whose lines are on the film. */
  let drawn = "";
  const lines = resource(
    async (/** @type {{ filmId: string, request: MeasureRequest }} */ { filmId, request }) => {
      const { figure: strokes } = await call("POST /v1/landmarks:measure", request);
      return { filmId, code: request.draw, strokes };
    },
  );

  /**
   * @param {Analysis} analysis
   * @param {string} code
   */
  function row(analysis, code) {
    const found = lookUp(analysis, code);
    const { definition, measured, gap } = found;
    const isOpen = drawn === code;
    const toggle = () => {
      drawn = isOpen ? "" : code;
    };
    const doubt = measured?.doubtful_landmarks.length
      ? html`<span class="review" title="It rests on a point that needs checking"> ●</span>`
      : nothing;
    const { norm } = measured ?? {};
    return html`<tr
        class="choosable ${toneOf(measured)} ${isOpen ? "chosen" : ""}"
        @click=${act(toggle)}
      >
        <td>
          <button type="button" class="plain" aria-expanded=${isOpen}>
            ${definition?.name}${doubt}
          </button>
          <small class=${measured?.reading ? "reading" : nothing}
            >${measured ? measured.reading || measured.note : gap?.reason}</small
          >
        </td>
        <td class="figure">
          ${measured ? html`<b data-value=${code}>${amount(measured.value, measured.unit)}</b>` : "–"}
        </td>
        <td class="figure">${norm ? `${figure(norm.mean)} ± ${figure(norm.spread)}` : nothing}</td>
        <td>${measured ? gauge(measured) : nothing}</td>
      </tr>
      ${isOpen ? details(review, found) : nothing}`;
  }

  /** @param {string} code */
  function choose(code) {
    chooseAnalysis(code);
    drawn = "";
  }

  function view() {
    const { film, work } = review;
    if (!film) return html`<p class="note">There is no film to measure.</p>`;
    const choices = catalogue().analyses.map(
      ({ code, name }) => /** @type {const} */ ([code, name]),
    );
    const chosen = chosenAnalysis();
    const rows = chosen.measurement_codes.map((code) => row(film.analysis, code));
    const { above, below } = callouts(review);
    return html`
      <label class="field inline"
        ><span>Analysis</span>${select(choices, chosen.code, choose)}</label
      >
      ${above} ${table(["Measurement", ">Value", ">Norm", "Deviation"], rows, "measures")} ${below}
      ${scaleUndoing(work, film)} ${growthStage(work, film)}
    `;
  }

  function scene() {
    const { film, points: landmarks } = review.tracing;
    if (!drawn || !film || !may("analyze")) return null;
    const request = {
      landmarks,
      calibration: film.analysis.calibration,
      codes: [drawn],
      draw: drawn,
    };
    const { value } = lines({ filmId: film.image.id, request });
    return value?.filmId === film.image.id && value.code === drawn
      ? { strokes: value.strokes }
      : null;
  }

  return { view, scene, codes: () => chosenAnalysis().measurement_codes };
}
