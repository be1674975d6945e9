// The patient's crossbite findings, and each photo under its map.

import { choiceEdit } from "../case/edit-fields.js";
import { imagePicture } from "../common/api.js";
import { button, chooseFiles, field, notes } from "../common/controls.js";
import { resource } from "../common/resource.js";
import { html, nothing, ref, repeat } from "../common/ui.js";
import { amount, capitalised, percent } from "../common/words.js";
import { POSTERIOR_CROSSBITES } from "./findings-form.js";
import { correctButton, overrideOf, whoseWord } from "./overrides.js";

/** @import { ActivationMap, Case, CrossbiteAssessment, CrossbiteFinding, CrossbiteStatus } from "../openapi.js" */
/** @import { Image, PhotoAssessment, PhotoView, ReverseOverjet } from "../openapi.js" */
/** @import { Conclusion } from "./overrides.js" */
/** @import { Review } from "../case/review.js" */

const KINDS = /** @type {const} */ (["frontal", "lateral"]);
/** @type {Record<CrossbiteStatus, [words: string, tone: string]>} */
const STATUSES = {
  CROSSBITE_STATUS_UNSPECIFIED: ["Not assessed", ""],
  CROSSBITE_STATUS_NOT_ASSESSED: ["Not assessed", ""],
  CROSSBITE_STATUS_ABSENT: ["Not seen", "good"],
  CROSSBITE_STATUS_UNSURE: ["Unsure", "warn"],
  CROSSBITE_STATUS_PRESENT: ["Seen", "bad"],
};
/** @type {Record<PhotoView, string>} */
const VIEWS = {
  PHOTO_VIEW_UNSPECIFIED: "Not recognised",
  PHOTO_VIEW_FRONTAL_BITE: "Frontal bite",
  PHOTO_VIEW_SIDE_BITE: "Side bite",
  PHOTO_VIEW_OCCLUSAL: "Occlusal",
  PHOTO_VIEW_NOT_INTRAORAL: "Not intraoral",
};
/** @type {Conclusion["choices"]} */
const STATUS_CHOICES = [
  ["present", "Seen"],
  ["absent", "Not seen"],
  ["unsure", "Unsure"],
];
/** @type {Conclusion["choices"]} */
const VIEW_CHOICES = [
  ["frontal_bite", "Frontal bite"],
  ["side_bite", "Side bite"],
  ["occlusal", "Occlusal"],
  ["not_intraoral", "Not intraoral"],
  ["unfit", "Unfit to judge"],
];
const GLOW = [0, 220, 255];

/** @param {Review} review */
export function photosPanel(review) {
  /** @type {Map<string, ReturnType<typeof photoFigure>>} */
  const figures = new Map();

  /**
   * @param {Image} photo
   * @param {number} place
   */
  function figureOf(photo, place) {
    const figure = figures.get(photo.id) ?? photoFigure(review);
    figures.set(photo.id, figure);
    return figure.view(photo, `photo ${place + 1}`);
  }

  function view() {
    const { crossbite, photos, missing } = review.shown;
    const none = photos.length ? nothing : html`<p class="note">This case has no photo.</p>`;
    return html`
      ${missing.map(({ message }) => html`<p class="callout">${message}</p>`)}
      ${crossbite ? patientResult(review, crossbite) : nothing}
      ${repeat(photos, ({ id }) => id, figureOf)} ${notes(otherNotices(review.shown))}
      ${
        review.work.editable
          ? html`<div class="zone">
              <p>Drop intraoral photos here</p>
              ${chooseFiles("Choose photos", (files) => review.add(files))}
            </div>`
          : none
      }
    `;
  }
  return { view };
}

/**
 * The limits of the models' findings on single photos, where the patient's result no longer has them.
 * @param {Case} shown
 */
function otherNotices({ assessed_photos, crossbite }) {
  const byCode = new Map(
    assessed_photos
      .flatMap(({ assessment }) => assessment.notices)
      .map((notice) => [notice.code, notice]),
  );
  for (const { code } of crossbite?.notices ?? []) byCode.delete(code);
  return [...byCode.values()];
}

/**
 * @param {Review} review
 * @param {CrossbiteAssessment} found
 */
function patientResult(review, found) {
  const own = review.shown.model_crossbite ?? found;
  const rows = KINDS.map((kind) => {
    const conclusion = crossbiteConclusion("", "the patient", kind, own[kind]);
    const { clinician } = found[kind];
    // The findings' posterior crossbite is this very finding, so it is changed there.
    const isInFindings = kind === "lateral" && review.work.get("findings/posterior_crossbite");
    const source = isInFindings
      ? field(
          "Posterior crossbite, among the findings",
          choiceEdit(review.work, "findings/posterior_crossbite", POSTERIOR_CROSSBITES),
        )
      : nothing;
    const isOfAPhoto = clinician && !isInFindings && !overrideOf(review.shown, "", conclusion.code);
    return html`<dt>${capitalised(kind)}</dt>
      <dd>
        ${finding(found[kind], isInFindings ? nothing : correctButton(review, conclusion))}
        ${isOfAPhoto ? html`<small>Stated by the clinician (${clinician.name}) of a photo.</small>` : nothing}
        ${source} ${whoseWord(review, conclusion)}
      </dd>`;
  });
  const grades = found.grades.map(
    (grade) =>
      html`<dt>${grade.index}, ${grade.finding}</dt>
        <dd>${grade.grades.join(" or ")}<small>${grade.note}</small></dd>`,
  );
  const { overjet_mm } = found.reverse_overjet;
  return html`<section aria-label="The patient's crossbites">
    <h2 class="verdict">Crossbite</h2>
    <dl>
      ${rows}
      <dt>Reverse overjet, from the film</dt>
      <dd>
        ${finding(found.reverse_overjet, overjet_mm === undefined ? nothing : `Overjet ${amount(overjet_mm, "mm")}`)}
      </dd>
      ${grades}
    </dl>
    <p>${found.referral_hint}</p>
    ${notes(found.notices)}
  </section>`;
}

/** @param {Review} review */
function photoFigure(review) {
  const address = resource((/** @type {string} */ image_id) =>
    imagePicture(review.shown.id, image_id),
  );
  let showsMap = true;

  function toggleMap() {
    showsMap = !showsMap;
  }

  /**
   * @param {Image} photo
   * @param {string} name
   */
  function view(photo, name) {
    const entry = review.shown.assessed_photos.find(({ image_id }) => image_id === photo.id);
    const found = entry?.assessment;
    const own = entry?.model_assessment ?? found;
    const words = found ? VIEWS[found.view] : "Not yet assessed";
    const conclusion = own && viewConclusion(photo.id, name, own);
    const map = found?.activation_map;
    const { value: src, error } = address(photo.id);
    return html`<figure aria-label=${capitalised(name)}>
      <figcaption>
        <div class="row">
          <b class="grow">${capitalised(name)}: ${words}</b>
          ${conclusion ? correctButton(review, conclusion) : nothing}
          ${map ? button("Map", toggleMap, { pressed: showsMap, kind: "screen-only" }) : nothing}
          ${review.work.editable ? button("Delete", () => review.removeImage(photo)) : nothing}
        </div>
        ${conclusion ? whoseWord(review, conclusion) : nothing}
        ${found?.refusal ? html`<p class="note">${found.refusal.message}</p>` : nothing}
        ${found && own ? photoFindings(review, photo.id, name, found, own) : nothing}
      </figcaption>
      <div class="photo">
        ${error ? html`<p class="note">${error.message}</p>` : nothing}
        ${src ? html`<img src=${src} alt="Photo: ${words}" />` : nothing}
        ${src && map && showsMap ? heat(map) : nothing}
      </div>
      ${map && showsMap ? html`<small>Blue marks where the network found signs of a crossbite. It outlines no tooth.</small>` : nothing}
    </figure>`;
  }
  return { view };
}

/**
 * @param {Review} review
 * @param {string} imageId
 * @param {string} name
 * @param {PhotoAssessment} found
 * @param {PhotoAssessment} own
 */
function photoFindings(review, imageId, name, found, own) {
  const isBite = found.view.endsWith("_BITE") && found.refusal?.code !== "UNFIT";
  const isStated = KINDS.some((kind) => found[kind].clinician);
  if (!(isBite || isStated)) return nothing;
  const rows = KINDS.map((kind) => {
    const conclusion = crossbiteConclusion(imageId, name, kind, own[kind]);
    const ofPatient = review.shown.crossbite?.[kind];
    const isOutweighed =
      ofPatient?.clinician && isAssessed(found[kind]) && found[kind].status !== ofPatient.status;
    return html`<dt>${capitalised(kind)}</dt>
      <dd>
        ${finding({ ...found[kind], reason: "" }, correctButton(review, conclusion))}
        ${isOutweighed ? html`<small>The clinician's finding for the patient stands.</small>` : nothing}
        ${whoseWord(review, conclusion)}
      </dd>`;
  });
  return html`<dl>${rows}</dl>`;
}

/** @param {CrossbiteFinding} found */
const isAssessed = ({ clinician, probability }) => Boolean(clinician) || probability !== undefined;

/**
 * @param {string} imageId
 * @param {string} whose
 * @param {(typeof KINDS)[number]} kind
 * @param {CrossbiteFinding} own
 * @returns {Conclusion}
 */
const crossbiteConclusion = (imageId, whose, kind, own) => ({
  imageId,
  code: `${kind}_crossbite`,
  name: `the ${kind} crossbite of ${whose}`,
  own: `${said(own).toLowerCase()}.`,
  choices: STATUS_CHOICES,
});

/**
 * @param {string} imageId
 * @param {string} name
 * @param {PhotoAssessment} own
 * @returns {Conclusion}
 */
const viewConclusion = (imageId, name, own) => ({
  imageId,
  code: "view",
  name: `the view of ${name}`,
  own: `${VIEWS[own.view].toLowerCase()}. ${own.refusal?.message ?? ""}`,
  choices: VIEW_CHOICES,
  ends: (value) => {
    const isBite = value ? value.endsWith("_bite") : own.view.endsWith("_BITE");
    return isBite ? [] : KINDS.map((kind) => `${kind}_crossbite`);
  },
});

/** @param {CrossbiteFinding | ReverseOverjet} found */
function said(found) {
  const [words] = STATUSES[found.status];
  const probability = "probability" in found ? found.probability : undefined;
  if (probability === undefined) return words;
  return `${words}, ${percent(Math.min(0.99, Math.max(0.01, probability)))}`;
}

/**
 * @param {CrossbiteFinding | ReverseOverjet} found
 * @param {unknown} beside
 */
function finding(found, beside) {
  const reason = found.reason
    .split("`")
    .map((part, i) => (i % 2 ? html`<code>${part}</code>` : part));
  return html`<div class="row">
      <span class="badge grow-after ${STATUSES[found.status][1]}">${said(found)}</span>${beside}
    </div>
    ${found.reason ? html`<small>${reason}</small>` : nothing}`;
}

/**
 * The browser smooths the grid as it stretches it over the photo.
 * @param {ActivationMap} map
 */
function heat({ columns, cells }) {
  /** @param {Element | undefined} canvas */
  function paint(canvas) {
    if (!(canvas instanceof HTMLCanvasElement)) return;
    const pixels = Uint8ClampedArray.from(cells.flatMap((cell) => [...GLOW, 1.8 * cell]));
    [canvas.width, canvas.height] = [columns, cells.length / columns];
    canvas.getContext("2d")?.putImageData(new ImageData(pixels, columns), 0, 0);
  }
  return html`<canvas
    role="img"
    aria-label="Where the network found signs of a crossbite"
    ${ref(paint)}
  ></canvas>`;
}
