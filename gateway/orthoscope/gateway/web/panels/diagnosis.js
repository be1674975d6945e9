// The mandible's diagnosis, with a language model's reasoning as it is written.

import { stream } from "../common/api.js";
import { button, notes } from "../common/controls.js";
import { may } from "../common/state.js";
import { html, nothing, update } from "../common/ui.js";
import { capitalised, percent } from "../common/words.js";
import { correctButton, editName, overrideOf, whoseWord } from "./overrides.js";

/** @import { CaseFilm, Diagnosis, Mandible, Notice, Opinion, Step } from "../openapi.js" */
/** @import { Conclusion } from "./overrides.js" */
/** @import { Review } from "../case/review.js" */

/** @type {Record<Mandible, string>} */
const LABELS = {
  MANDIBLE_UNSPECIFIED: "not judged",
  MANDIBLE_RETROGNATHIC: "retrognathic",
  MANDIBLE_NORMAL: "normal",
  MANDIBLE_PROGNATHIC: "prognathic",
};
/** @type {Conclusion["choices"]} */
const CHOICES = [
  ["retrognathic", "Retrognathic"],
  ["normal", "Normal"],
  ["prognathic", "Prognathic"],
];
const OF_THE_REPLY = ["OPINIONS_DIFFER", "LANGUAGE_MODEL_FAILED", "LANGUAGE_MODEL_OVERRULED"];
const URGENT = ["BORDERLINE", ...OF_THE_REPLY];

/**
 * A reply that this panel asked for.
 * @typedef {object} Reply
 * @property {string} about The evidence that it is of.
 * @property {AbortController} running
 * @property {Step[]} written
 * @property {Diagnosis} [whole]
 */

/** @param {Review} review */
export function diagnosisPanel(review) {
  /** @type {Reply | null} */
  let reply = null;

  function forget() {
    reply?.running.abort();
    reply = null;
  }

  /** @param {CaseFilm} film */
  async function ask(film) {
    forget();
    /** @type {Reply} */
    const asked = { about: evidenceOf(film), running: new AbortController(), written: [] };
    reply = asked;
    const { measurements, patient } = film.analysis;
    const route = "POST /v1/measurements:streamDiagnosis";
    try {
      for await (const { step, diagnosis } of stream(
        route,
        { measurements, patient },
        asked.running.signal,
      )) {
        if (step) asked.written.push(step);
        asked.whole = diagnosis;
        update();
      }
      review.preview.askAgain(); // a save would now hold the reply
    } finally {
      if (reply === asked && !asked.whole) forget();
    }
  }

  /**
   * @param {CaseFilm} film
   * @param {Diagnosis} diagnosis
   */
  function explanation(film, diagnosis) {
    const own = film.model_diagnosis ?? diagnosis;
    if (overrideOf(review.shown, film.image.id, "explanation")) return withheld(review, film, own);
    if (own.mandible !== diagnosis.mandible || !own.classifier) return nothing;
    const stored = diagnosis.language_model;
    if (stored?.steps.every(({ text }) => text)) return reasoning(review, film, stored, diagnosis);
    if (reply && !reply.whole) {
      return html`<div role="status">
        <h3>The language model is reasoning…</h3>
        ${steps(reply.written)}
      </div>`;
    }
    const hasModel = !(reply?.whole ?? own).notices.some(
      ({ code }) => code === "NO_LANGUAGE_MODEL",
    );
    const label = hasModel ? "Ask the language model" : "Reason again";
    const shown = stored ? reasoning(review, film, stored, diagnosis) : nothing;
    return html`${reply?.whole ? unsaved(reply.whole, diagnosis) : shown}
    ${may("analyze") ? button(label, () => ask(film), { disabled: review.stale }) : nothing}`;
  }

  function view() {
    const { film } = review;
    if (reply && !review.stale && reply.about !== (film && evidenceOf(film))) forget();
    if (!film) return html`<p class="note">A diagnosis needs a film.</p>`;
    const { diagnosis } = film.analysis;
    if (!diagnosis) return html`<p class="note">No diagnosis is stored with this revision.</p>`;
    const own = film.model_diagnosis ?? diagnosis;
    /** @type {Conclusion} */
    const conclusion = {
      imageId: film.image.id,
      code: "mandible",
      name: "the mandible's diagnosis",
      own: answerOf(own),
      choices: CHOICES,
    };
    const opinions = [
      opinion("Classifier", diagnosis.classifier, diagnosis),
      explanation(film, diagnosis),
    ];
    // These two would be out of date beside a reply.
    const outdated = reply ? ["LANGUAGE_MODEL_NOT_ASKED", ...OF_THE_REPLY] : [];
    const notices = diagnosis.notices.filter(
      ({ code }) => code !== "EXPLANATION_WITHHELD" && !outdated.includes(code),
    );
    return html`
      <div class="row headline">
        <h2 class="verdict grow">Mandible: ${LABELS[diagnosis.mandible]}</h2>
        ${correctButton(review, conclusion)}
      </div>
      ${whoseWord(review, conclusion)} ${callouts(notices, URGENT)}
      ${own.basis === "DIAGNOSIS_BASIS_LANGUAGE_MODEL" ? opinions.reverse() : opinions}
      ${diagnosis.left_out.map((gap) => html`<p class="note">${gap.name} is left out. ${gap.reason}</p>`)}
      ${summary(diagnosis)} ${notes(notices.filter(({ code }) => !URGENT.includes(code)))}
    `;
  }
  return { view, leave: forget };
}

/** @param {CaseFilm} film */
const evidenceOf = (film) =>
  JSON.stringify((film.model_diagnosis ?? film.analysis.diagnosis)?.evidence ?? []);

/** @param {Diagnosis} own */
function answerOf({ mandible, classifier }) {
  const chance = classifier?.probabilities.find((each) => each.mandible === mandible);
  return `${LABELS[mandible]}${chance ? `, ${percent(chance.probability)}` : ""}.`;
}

/**
 * @param {Notice[]} notices
 * @param {string[]} codes
 */
const callouts = (notices, codes) =>
  notices
    .filter(({ code }) => codes.includes(code))
    .map(({ message }) => html`<p class="callout">${message}</p>`);

/** @param {Step[]} list */
const steps = (list) =>
  html`<ol class="steps">
    ${list.map(({ text, withheld_reason }) =>
      text
        ? html`<li>${text}</li>`
        : html`<li class="note">One step is withheld. ${withheld_reason}</li>`,
    )}
  </ol>`;

/**
 * There is one diagnosis: an opinion with another label is not set out beside it.
 * @param {string} who
 * @param {Opinion | undefined} given
 * @param {Diagnosis} diagnosis
 */
function opinion(who, given, diagnosis) {
  if (!given) return nothing;
  const bars = given.probabilities.map(
    ({ mandible, probability }) =>
      html`<div class="chance">
        <span>${capitalised(LABELS[mandible])}</span>
        <span class="track"><i .style=${`width: ${percent(probability)}`}></i></span>
        <b>${percent(probability)}</b>
      </div>`,
  );
  if (given.mandible !== diagnosis.mandible) {
    return bars.length
      ? html`<h3>${who}'s probabilities</h3>
          ${bars}`
      : nothing;
  }
  if (!given.steps.some(({ text }) => text)) return nothing;
  return html`<h3>${who}: ${LABELS[given.mandible]}</h3>
    ${bars} ${steps(given.steps)}
    <p class="note">${given.model?.name}</p>`;
}

/**
 * The language model's explanation, as the case holds it.
 * @param {Review} review
 * @param {CaseFilm} film
 * @param {Opinion} stored
 * @param {Diagnosis} diagnosis
 */
function reasoning(review, film, stored, diagnosis) {
  const shown = opinion("Language model", stored, diagnosis);
  if (shown === nothing || !review.work.editable) return shown;
  const withhold = () =>
    review.work.set({
      [editName(film.image.id, "explanation")]: { value: "withheld", reason: "" },
    });
  return html`${shown} ${button("Withhold this explanation", withhold)}`;
}

/**
 * @param {Review} review
 * @param {CaseFilm} film
 * @param {Diagnosis} own
 */
function withheld(review, film, own) {
  const texts = own.language_model?.steps.map(({ text }) => text) ?? [];
  return html`<h3>Language model: its explanation is withheld</h3>
    ${whoseWord(review, {
      imageId: film.image.id,
      code: "explanation",
      name: "the withholding",
      own: texts.join(" ").trim() || "none is stored.",
      choices: [],
    })}`;
}

/**
 * A reply that the case does not hold. It never changes the diagnosis that is shown.
 * @param {Diagnosis} whole
 * @param {Diagnosis} diagnosis
 */
function unsaved(whole, diagnosis) {
  if (whole.mandible !== diagnosis.mandible) {
    return html`<p class="callout">
      Worked out just now, the mandible would be ${LABELS[whole.mandible]}. Analyse the case again
      to take that up.
    </p>`;
  }
  return html`${callouts(whole.notices, OF_THE_REPLY)}
  ${opinion("Language model", whole.language_model, diagnosis)}
  ${whole.language_model ? html`<p class="note">The saved revision does not hold this reply.</p>` : nothing}`;
}

/** @param {Diagnosis} diagnosis */
function summary({ summary: statements }) {
  if (!statements.length) return nothing;
  return html`<h3>Summary</h3>
    <dl>
      ${statements.map(
        ({ topic, text }) =>
          html`<dt>${topic}</dt>
            <dd>${text}</dd>`,
      )}
    </dl>`;
}
