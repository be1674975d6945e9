// @ts-nocheck
// biome-ignore-all lint: not ported yet
// What stands between a film and its results, each with the way out: the scale, and the tracing.
import { get, post } from "./old-api.js";
import { ask, button, field, h, toast } from "./dom.js";
import { inFull, overruled } from "./identity.js";
import { moveImage } from "./image-dialogs.js";

const SOURCES = {
  CALIBRATION_SOURCE_USER: { choice: "SCALE_CHOICE_GIVEN", origin: "as given" },
  CALIBRATION_SOURCE_RULER: { choice: "SCALE_CHOICE_RULER", origin: "from the ruler" },
  CALIBRATION_SOURCE_MACHINE: {
    choice: "SCALE_CHOICE_MACHINE",
    origin: "as confirmed for this machine",
  },
};
const sourceOf = ({ source }) =>
  SOURCES[source] ?? { choice: "SCALE_CHOICE_HEADER", origin: "from DICOM" };
const stated = (scale) =>
  `${+scale.mm_per_px.toPrecision(4)} mm a pixel, ${sourceOf(scale).origin}`;

/** Without its last sentence, if that is advice for the command line. */
const forThePage = (message) => message.replace(/ [^.]*(--[\w-]+|`)\.$/, "");
const callout = (words, ...actions) =>
  h("div", { class: "callout stacked" }, h("span", {}, words), h("div", { class: "row" }, actions));

async function confirmScale(review) {
  const { work } = review;
  const { film } = work;
  const { calibration } = film.analysis;
  const isEnlarged = !(calibration.life_size || calibration.inferred);
  const factor = h("input", { type: "number", min: 1, max: 1.5, step: "any", required: true });
  const content = [
    h(
      "p",
      {},
      `Every film from this machine (${film.detection.machine.description}) will be measured at life size by what you confirm. Check it against the maker's manual, or a film of a known length.`,
    ),
    isEnlarged
      ? field("Its magnification, such as 1.1", factor)
      : h("p", {}, `This film has ${stated(calibration)}.`),
  ];
  if ((await ask("Confirm this machine's scale?", content, ["Confirm", "Cancel"])) !== "Confirm")
    return;
  const path = `${work.path}/films/${film.image.id}`;
  await post(`${path}:confirmScale`, isEnlarged ? { magnification: factor.valueAsNumber } : {});
  if (!work.saved.approval)
    work.adopt(await post(`${path}:correct`, { base_revision: work.saved.revision }));
  toast(
    `The scale is confirmed.${work.saved.approval ? " This approved case keeps its values." : ""}`,
  );
}

async function retrace(review) {
  const { work } = review;
  const warning = h(
    "p",
    {},
    "The points that people placed on it are dropped, and any approval ends. Earlier revisions keep them.",
  );
  if (
    (await ask("Trace this film again?", warning, ["Trace it again", "Cancel"])) !==
    "Trace it again"
  )
    return;
  work.adopt(
    await post(`${work.path}/films/${work.film.image.id}:correct`, {
      base_revision: work.saved.revision,
      retrace: true,
    }),
  );
  review.reloadFilm();
}

async function move({ work }) {
  const timeline = await get(`patients/${work.saved.record.id}/timeline`);
  if (await moveImage(work.saved, work.film.image, timeline))
    location.hash = `#/patients/${work.saved.record.id}`;
}

/** `above` goes over the measurements, and `below` under them. */
export function callouts(review) {
  const { work } = review;
  const { film, editable, draft } = work;
  const { calibration, notices } = review.result;
  const set = (name, value) => () => draft.set({ [`${film.image.id}/${name}`]: value });
  const offer = (label, action, attributes) => editable && button(label, action, attributes);
  const whenSaved = { disabled: draft.dirty, title: draft.dirty && "Save first" };
  const measure = () => offer("Measure the ruler", () => review.calibrate());
  const choose = (reading) =>
    offer(`Use ${stated(reading)}`, set("use_scale", sourceOf(reading).choice));
  const vouch = (label) => () => offer(label, set("checked", true));
  const unvouch = () => work.checked() && offer("Withdraw", set("checked", false));
  const actions = {
    ANOTHER_PATIENT: () => [
      offer("Move it…", () => move(review), whenSaved),
      offer("It is the same patient…", () => review.bar.overrule(film.image), whenSaved),
    ],
    UNRELIABLE_TRACING: vouch("I have checked every point"),
    DISTORTED: vouch("It is not stretched, and the points are right"),
    TRACING_CHECKED: unvouch,
    UNUSUAL_PROPORTIONS: unvouch,
    SCALE_CONFLICT: () => [calibration.readings.map(choose), measure()],
    IMPLAUSIBLE_SCALE: () => !notices.some(({ code }) => code === "SCALE_CONFLICT") && measure(),
    OUTDATED_RESULT: () => null,
    MISREAD_FILM: () => offer("Trace it again", () => retrace(review), whenSaved),
  };
  const isMarked = notices.some(
    ({ code }) => code === "MISREAD_FILM" || code === "OUTDATED_RESULT",
  );
  const isOutdated = film.detection && !film.detection.reading_version && !isMarked;
  const analyse = async () => {
    const before = work.saved.revision;
    work.adopt(await post(`${work.path}:analyze`, {}));
    review.reloadFilm();
    if (work.saved.revision === before) toast("Today's analysis agrees with this one.");
  };
  const flagged = work.points().filter((point) => point.needs_review).length;
  const above = [
    isOutdated &&
      callout(
        "An earlier version read this film, and did not check its scale.",
        offer("Analyse again", analyse, whenSaved),
      ),
    notices
      .filter(({ code }) => code in actions)
      .map(({ code, message }) => callout(forThePage(message), actions[code]())),
    notices.some(({ code }) => code === "NO_SCALE") &&
      h(
        "div",
        { class: "callout" },
        h("span", {}, "There is no scale, so lengths are left out."),
        measure(),
      ),
    flagged > 0 &&
      h(
        "div",
        { class: "callout" },
        h("span", {}, `${flagged} ${flagged > 1 ? "points need" : "point needs"} checking.`),
        button("Check next (N)", () => review.nextToReview()),
      ),
  ];

  const shownAbove = [...Object.keys(actions), "NO_SCALE", "REVIEW_LANDMARKS", "OUTDATED_READING"];
  const canConfirm =
    film.detection?.machine &&
    calibration.mm_per_px &&
    calibration.source !== "CALIBRATION_SOURCE_MACHINE";
  const others =
    calibration.mm_per_px &&
    calibration.readings.filter(
      (reading) => sourceOf(reading).choice !== sourceOf(calibration).choice,
    );
  const below = [
    film.image.overruling &&
      h(
        "p",
        { class: "note" },
        `This film's header: ${inFull(film.image.header.identity)}. ${overruled(film.image.overruling)}`,
      ),
    calibration.mm_per_px && h("p", { class: "note" }, `Scale: ${stated(calibration)}.`),
    notices
      .filter(({ code }) => !shownAbove.includes(code))
      .map(({ message }) => h("p", { class: "note" }, forThePage(message))),
    h(
      "div",
      { class: "row" },
      others && others.map(choose),
      canConfirm &&
        offer("Confirm the scale for this machine…", () => confirmScale(review), whenSaved),
    ),
  ];
  return { above, below };
}
