// Another film of the same patient, laid over this one.

import { orderInTime } from "../common/ages.js";
import { call, imagePicture } from "../common/api.js";
import { button, field, note, notes, select, table, valueIn } from "../common/controls.js";
import { chosenAnalysis } from "../common/definitions.js";
import { namedInOrder } from "../common/identity.js";
import { resource } from "../common/resource.js";
import { whyNot } from "../common/rights.js";
import { act, html, nothing } from "../common/ui.js";
import { amount, figure, signed, years } from "../common/words.js";
import { nodesOf } from "../viewer/curves.js";

/** @import { CaseFilm, Change, MeasureRequest, Registration, SuperimposeRequest, Superimposition, TimelineImage } from "../openapi.js" */
/** @import { Review } from "../case/review.js" */
/** @import { Pixel, Scene } from "../viewer/scene.js" */

/** @type {[Registration, string][]} */
const REGISTRATIONS = [
  ["REGISTRATION_CRANIAL_BASE", "S-N at sella"],
  ["REGISTRATION_MAXILLA", "Maxilla: palate at ANS"],
  ["REGISTRATION_MANDIBLE", "Mandible: Go-Me at menton"],
];
const URGENT = ["NO_OVERLAY", "MAY_BE_ANOTHER_PATIENT"];
const NO_OTHER =
  "This patient has no other film. Add one here, or merge the record that holds it on the patient's page.";
const MISFILED = "This film's header names another patient, so it is compared with none.";

/** @param {{ error?: Error }} fetched */
const waitingFor = ({ error }) => note(error?.message ?? "Loading…");

/**
 * @param {CaseFilm} film
 * @returns {MeasureRequest}
 */
function tracingOf({ analysis: { landmarks, calibration, patient }, corrections }) {
  return { landmarks, calibration, patient, checked: corrections?.checked };
}

/** @param {Review} review */
export function comparePanel(review) {
  let otherId = "";
  let registration = REGISTRATIONS[0][0];
  let opacity = 0.35;
  /**
   * By pair of films: whether a person said that the other is the later.
   * @type {Map<string, boolean>}
   */
  const toldLater = new Map();
  /** @type {Partial<Scene>} */
  let overlaid = {};

  const timelineOf = resource((/** @type {[string, number]} */ [record_id]) =>
    call("GET /v1/patients/{record_id}/timeline", { record_id }),
  );
  const caseOf = resource((/** @type {string} */ case_id) =>
    call("GET /v1/cases/{case_id}", { case_id }),
  );
  const pictureOf = resource((/** @type {string[]} */ [case_id, image_id]) =>
    imagePicture(case_id, image_id),
  );
  const superimposed = resource(
    async (/** @type {[string, SuperimposeRequest]} */ [pair, request]) => ({
      pair,
      answer: await call("POST /v1/landmarks:superimpose", request),
    }),
  );

  function view() {
    overlaid = {};
    const { film, images, work } = review;
    const own = images.find(({ image }) => image.id === film?.image.id);
    if (whyNot("analyze")) return note(whyNot("analyze"));
    if (!film || !own) return note("There is no film to compare.");
    if (own.differences.length) return note(MISFILED);
    const timeline = timelineOf([work.saved.record.id, work.saved.revision]);
    if (!timeline.value) return waitingFor(timeline);

    const elsewhere = timeline.value.images.filter(({ case_id }) => case_id !== work.saved.id);
    const offered = namedInOrder([...images, ...elsewhere].filter(({ is_film }) => is_film)).filter(
      ({ image, differences }) => image.id !== own.image.id && !differences.length,
    );
    const other = offered.find(({ image }) => image.id === otherId) ?? offered[0];
    if (!other) return note(NO_OTHER);
    const choices = offered.map(({ image, words, age_years }) => {
      const choose = () => {
        otherId = image.id;
      };
      return button(age_years ? `${words} · ${years(age_years)}` : words, choose, {
        pressed: image === other.image,
      });
    });
    const known = orderInTime(other, own);
    const pair = `${own.image.id} ${other.image.id}`;
    const isLater = known ? known.isLater : toldLater.get(pair);
    return html`
      ${note("Compare with another of this patient's films.")}
      <div class="row">${choices}</div>
      ${known ? note(`The other film is the ${isLater ? "later" : "earlier"} one, by their ${known.by}.`) : askOrder(pair)}
      ${isLater === undefined ? nothing : comparison(film, own, other, isLater)}
    `;
  }

  /** @param {string} pair */
  function askOrder(pair) {
    /** @type {(words: string, isLater: boolean) => unknown} */
    const answer = (words, isLater) =>
      button(words, () => toldLater.set(pair, isLater), {
        pressed: toldLater.get(pair) === isLater,
      });
    return html`<div class="callout stacked">
      <span>Neither dates nor ages say which film came first. Which did?</span>
      <div class="row">${answer("This film", true)} ${answer("The other film", false)}</div>
    </div>`;
  }

  /**
   * @param {CaseFilm} film
   * @param {TimelineImage} own
   * @param {TimelineImage} other
   * @param {boolean} isLater Whether the other is.
   */
  function comparison(film, own, other, isLater) {
    const held = other.case_id === own.case_id ? null : caseOf(other.case_id);
    if (held?.stale) return waitingFor(held);
    const theirs = (held?.value ?? review.shown).films.find(
      ({ image }) => image.id === other.image.id,
    );
    if (!theirs?.analysis.landmarks.length) return note("That film has no tracing.");

    const [before, after] = (isLater ? [film, theirs] : [theirs, film]).map(tracingOf);
    const [before_date, after_date] = (isLater ? [own, other] : [other, own]).map(
      ({ image }) => image.date,
    );
    const pair = `${own.image.id} ${other.image.id} ${isLater}`;
    const result = superimposed([
      pair,
      { before, after, before_date, after_date, same_patient: true, registration },
    ]);
    if (result.error || result.value?.pair !== pair) return waitingFor(result);

    const { answer } = result.value;
    const { value: url, stale: isLoading } = pictureOf([other.case_id, other.image.id]);
    if (answer.after_to_before.length && url && !isLoading) {
      const [a, c, e, b, d, f] = answer.after_to_before;
      const matrix = new DOMMatrix([a, b, c, d, e, f]);
      overlaid = laidOver(theirs, isLater ? matrix : matrix.inverse(), url, opacity);
    }
    return html`${settings()}
      <div class=${result.stale ? "stale" : nothing} aria-busy=${result.stale}>
        ${changes(answer)}
      </div>`;
  }

  function settings() {
    const register = (/** @type {Registration} */ value) => {
      registration = value;
    };
    const slide = act((/** @type {Event} */ event) => {
      opacity = Number(valueIn(event));
    });
    const slider = html`<input
      type="range"
      min="0"
      max="1"
      step="0.05"
      .value=${String(opacity)}
      @input=${slide}
    />`;
    return html`<div class="pair">
      ${field("Register on", select(REGISTRATIONS, registration, register))}
      <div class="screen-only">${field("The other film's strength", slider)}</div>
    </div>`;
  }

  return { view, scene: () => overlaid };
}

/**
 * What the viewer shows of the other film.
 * @param {CaseFilm} other
 * @param {DOMMatrix} matrix From its pixels to this film's.
 * @param {string} url
 * @param {number} opacity
 * @returns {Partial<Scene>}
 */
function laidOver({ analysis }, matrix, url, opacity) {
  /** @param {Pixel} pixel */
  function carried({ x_px, y_px }) {
    const { x, y } = matrix.transformPoint({ x: x_px, y: y_px });
    return { x_px: x, y_px: y };
  }
  const ghosts = analysis.landmarks.map((point) => ({
    ...carried(point),
    code: point.code,
    review_reason: point.review_reason,
    kind: "other",
  }));
  const outlines = analysis.outlines.map((outline) => {
    const nodes = nodesOf(outline).map(carried);
    return { ...outline, x_px: nodes.map(({ x_px }) => x_px), y_px: nodes.map(({ y_px }) => y_px) };
  });
  const { film } = analysis;
  return { ghosts, overlay: film && { url, film, matrix, opacity, outlines } };
}

/** @param {Change} change */
function changeRow({ name, unit, before, after, change, margin95 = 0 }) {
  const words = signed(amount(change, unit));
  const marked =
    Math.abs(change) > margin95 ? html`<b>${words}</b>` : html`<span class="note">${words}</span>`;
  return [name, figure(before), figure(after), marked];
}

/** @param {Superimposition} superimposition */
function changes({ changes, shifts, notices, after_to_before }) {
  const analysis = chosenAnalysis();
  const chosen = analysis.measurement_codes.flatMap((wanted) =>
    changes.filter(({ code }) => code === wanted),
  );
  const others = changes.filter((change) => !chosen.includes(change));
  /** @type {(title: string, listed: Change[]) => unknown} */
  const tableOf = (title, listed) =>
    table([title, ">Earlier", ">Later", ">Change"], listed.map(changeRow));
  const moves = shifts.map(({ code, forward_mm, down_mm }) => [
    code,
    ...[forward_mm, down_mm].map((mm) => signed(amount(mm, "mm"))),
  ]);
  const key = html`<p class="note">
    <span class="key this">This film</span><span class="key other">The other</span>
  </p>`;
  return html`
    ${notices.filter(({ code }) => URGENT.includes(code)).map(({ message }) => html`<p class="callout">${message}</p>`)}
    ${after_to_before.length ? key : nothing} ${tableOf(analysis.name, chosen)}
    ${note("A change in grey is within the model's own error.")}
    <details>
      <summary>The other measurements</summary>
      ${tableOf("Measurement", others)}
    </details>
    ${
      moves.length
        ? html`<details>
            <summary>How each point moved</summary>
            ${table(["Point", ">Forward", ">Down"], moves)}
          </details>`
        : nothing
    }
    ${notes(notices.filter(({ code }) => !URGENT.includes(code)))}
  `;
}
