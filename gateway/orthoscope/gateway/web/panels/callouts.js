// What stands between a film and its results, each with the way out: the scale, and the tracing.

import { call } from "../common/api.js";
import { button, callout, field, note } from "../common/controls.js";
import { ask, askAndDo } from "../common/dialogs.js";
import { numberInput, readNumber } from "../common/forms.js";
import { inFull, overruled } from "../common/identity.js";
import { html, nothing, toast } from "../common/ui.js";
import { moveImage } from "../patients/image-dialogs.js";

/** @import { CalibrationSource, CaseFilm, ScaleChoice } from "../openapi.js" */
/** @import { Review } from "../case/review.js" */

/** @typedef {{ source: CalibrationSource, mm_per_px?: number }} Scale */

const MAGNIFICATIONS = { min: 1, max: 1.5 };
/** @type {Partial<Record<CalibrationSource, { choice: ScaleChoice, origin: string }>>} */
const SOURCES = {
  CALIBRATION_SOURCE_USER: { choice: "SCALE_CHOICE_GIVEN", origin: "as given" },
  CALIBRATION_SOURCE_RULER: { choice: "SCALE_CHOICE_RULER", origin: "from the ruler" },
  CALIBRATION_SOURCE_MACHINE: {
    choice: "SCALE_CHOICE_MACHINE",
    origin: "as confirmed for this machine",
  },
};
/** Notices that the page says in words of its own. */
const REWORDED = ["NO_SCALE", "REVIEW_LANDMARKS", "OUTDATED_READING"];

/** @param {Scale} scale */
const sourceOf = ({ source }) =>
  SOURCES[source] ?? { choice: "SCALE_CHOICE_HEADER", origin: "from DICOM" };
/** @param {Scale} scale */
const stated = (scale) =>
  `${Number(scale.mm_per_px?.toPrecision(4))} mm a pixel, ${sourceOf(scale).origin}`;

/**
 * Without its last sentence, if that is advice for the command line.
 * @param {string} message
 */
const forThePage = (message) => message.replace(/ [^.]*(--[\w-]+|`)\.$/, "");

/** @type {(words: string, actions: unknown) => unknown} */
const stackedCallout = (words, actions) =>
  html`<div class="callout stacked">
    <span>${words}</span>
    <div class="row">${actions}</div>
  </div>`;

/**
 * @param {Review} review
 * @param {CaseFilm} film
 */
async function confirmScale(review, { image, analysis, detection }) {
  const { calibration } = analysis;
  const isEnlarged = !(calibration.life_size || calibration.inferred);
  const content = () => html`
    <p>
      Every film from this machine (${detection?.machine?.description}) will be measured at life
      size by what you confirm. Check it against the maker's manual, or a film of a known length.
    </p>
    ${
      isEnlarged
        ? field(
            "Its magnification, such as 1.1",
            numberInput("factor", { ...MAGNIFICATIONS, required: true }),
          )
        : html`<p>This film has ${stated(calibration)}.</p>`
    }
  `;
  const names = { case_id: review.work.saved.id, film_id: image.id };
  const confirmed = await askAndDo(
    "Confirm this machine's scale?",
    content,
    "Confirm",
    ({ factor = "" }) =>
      call("POST /v1/cases/{case_id}/films/{film_id}:confirmScale", {
        ...names,
        magnification: readNumber(factor, MAGNIFICATIONS).value ?? undefined,
      }),
  );
  if (!confirmed) return;
  if (review.work.saved.approval)
    return toast("The scale is confirmed. This approved case keeps its values.");
  await review.change(({ revision }) =>
    call("POST /v1/cases/{case_id}/films/{film_id}:correct", { ...names, base_revision: revision }),
  );
  toast("The scale is confirmed.");
}

/**
 * @param {Review} review
 * @param {CaseFilm} film
 */
async function retrace(review, { image }) {
  const warning = () =>
    html`<p>
      The points that people placed on it are dropped, and any approval ends. Earlier revisions keep
      them.
    </p>`;
  const answer = await ask("Trace this film again?", warning, ["Trace it again", "Cancel"]);
  if (answer !== "Trace it again") return;
  await review.change(({ id, revision }) =>
    call("POST /v1/cases/{case_id}/films/{film_id}:correct", {
      case_id: id,
      film_id: image.id,
      base_revision: revision,
      retrace: true,
    }),
  );
  review.tracing.reloadFilm();
}

/** @param {Review} review */
export async function analyseAgain(review) {
  const before = review.work.saved.revision;
  await review.change(({ id }) => call("POST /v1/cases/{case_id}:analyze", { case_id: id }));
  review.tracing.reloadFilm();
  if (review.work.saved.revision === before) toast("Today's analysis agrees with this one.");
}

/**
 * @param {Review} review
 * @param {CaseFilm} film
 */
async function move({ work: { saved } }, { image }) {
  const timeline = await call("GET /v1/patients/{record_id}/timeline", {
    record_id: saved.record.id,
  });
  if (await moveImage(saved, image, timeline)) location.hash = `#/patients/${saved.record.id}`;
}

/**
 * The buttons that a person who may edit is offered.
 * @param {Review} review
 * @param {CaseFilm} film
 */
function offers(review, film) {
  const { work } = review;
  /** @type {(label: string, action: () => unknown) => unknown} */
  const offer = (label, action) => (work.editable ? button(label, action) : nothing);
  /** @type {(label: string, name: string, value: string | boolean) => unknown} */
  const edit = (label, name, value) =>
    offer(label, () => work.set({ [`${film.image.id}/${name}`]: value }));
  const unsaved = { disabled: work.dirty, title: work.dirty ? "Save first" : "" };
  return {
    /** @type {(label: string, action: () => unknown) => unknown} */
    whenSaved: (label, action) => (work.editable ? button(label, action, unsaved) : nothing),
    vouch: (/** @type {string} */ label) => edit(label, "checked", true),
    choose: (/** @type {Scale} */ scale) =>
      edit(`Use ${stated(scale)}`, "use_scale", sourceOf(scale).choice),
    withdraw: work.get(`${film.image.id}/checked`) ? edit("Withdraw", "checked", false) : nothing,
    measure: offer("Measure the ruler", () => review.tracing.calibrate()),
  };
}

/**
 * `above` goes over the measurements, and `below` under them.
 * @param {Review} review
 */
export function callouts(review) {
  const { film } = review;
  if (!film) return { above: nothing, below: nothing };
  const { image, detection } = film;
  const { calibration, notices, landmarks } = film.analysis;
  const { whenSaved, vouch, choose, withdraw, measure } = offers(review, film);
  const has = (/** @type {string} */ wanted) => notices.some(({ code }) => code === wanted);
  /** @type {Record<string, unknown>} */
  const waysOut = {
    ANOTHER_PATIENT: [
      whenSaved("Move it…", () => move(review, film)),
      whenSaved("It is the same patient…", () => review.overrule(image)),
    ],
    UNRELIABLE_TRACING: vouch("I have checked every point"),
    DISTORTED: vouch("It is not stretched, and the points are right"),
    TRACING_CHECKED: withdraw,
    UNUSUAL_PROPORTIONS: withdraw,
    SCALE_CONFLICT: [calibration.readings.map(choose), measure],
    IMPLAUSIBLE_SCALE: has("SCALE_CONFLICT") ? nothing : measure,
    OUTDATED_RESULT: nothing,
    MISREAD_FILM: whenSaved("Trace it again", () => retrace(review, film)),
  };

  const isOutdated =
    detection && !detection.reading_version && !has("MISREAD_FILM") && !has("OUTDATED_RESULT");
  const flagged = landmarks.filter((point) => point.needs_review).length;
  const above = [
    isOutdated
      ? stackedCallout(
          "An earlier version read this film, and did not check its scale.",
          whenSaved("Analyse again", () => analyseAgain(review)),
        )
      : nothing,
    notices
      .filter(({ code }) => code in waysOut)
      .map(({ code, message }) => stackedCallout(forThePage(message), waysOut[code])),
    has("NO_SCALE") ? callout("There is no scale, so lengths are left out.", measure) : nothing,
    flagged
      ? callout(
          `${flagged} ${flagged > 1 ? "points need" : "point needs"} checking.`,
          button("Check next (N)", () => review.tracing.nextToReview()),
        )
      : nothing,
  ];

  const hasScale = Boolean(calibration.mm_per_px);
  const canConfirm =
    hasScale && detection?.machine && calibration.source !== "CALIBRATION_SOURCE_MACHINE";
  const others = calibration.readings.filter(
    (reading) => hasScale && sourceOf(reading).choice !== sourceOf(calibration).choice,
  );
  const below = [
    image.overruling
      ? note(
          `This film's header: ${inFull(image.header?.identity)}. ${overruled(image.overruling)}`,
        )
      : nothing,
    hasScale ? note(`Scale: ${stated(calibration)}.`) : nothing,
    notices
      .filter(({ code }) => !(code in waysOut || REWORDED.includes(code)))
      .map(({ message }) => note(forThePage(message))),
    html`<div class="row">
      ${others.map(choose)}
      ${canConfirm ? whenSaved("Confirm the scale for this machine…", () => confirmScale(review, film)) : nothing}
    </div>`,
  ];
  return { above, below };
}
