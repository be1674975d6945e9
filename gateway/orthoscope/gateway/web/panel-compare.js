// @ts-nocheck
// biome-ignore-all lint: not ported yet
// Another film of the same patient, laid over this one.
import { orderInTime } from "./ages.js";
import { get, may, picture, post, session } from "./old-api.js";
import { button, field, h, latest, notes, put, select, table } from "./dom.js";
import { namedInOrder } from "./identity.js";
import { misfiledIn } from "./overruling.js";
import { amount, figure, signed, years } from "./words.js";

const REGISTRATIONS = [
  ["REGISTRATION_CRANIAL_BASE", "S-N at sella"],
  ["REGISTRATION_MAXILLA", "Maxilla: palate at ANS"],
  ["REGISTRATION_MANDIBLE", "Mandible: Go-Me at menton"],
];
const URGENT = ["NO_OVERLAY", "MAY_BE_ANOTHER_PATIENT"];
const NO_OTHER =
  "This patient has no other film. Add one here, or merge the record that holds it on the patient's page.";

export function comparePanel(review) {
  const { work } = review;
  const [choices, ordering, result] = [h("div", { class: "row" }), h("div"), h("div")];
  const otherCases = new Map(); // by id, once a film of theirs has been chosen
  const answers = new Map(); // by pair of films: whether a person said that the other is the later
  let timeline;
  let timelineAt; // the case's revision when it was fetched
  let otherId;
  let overlaid; // what the viewer shows of the other film
  let shown;
  const on = select(REGISTRATIONS, "", () => compare());
  const opacity = h("input", {
    type: "range",
    min: 0,
    max: 1,
    step: 0.05,
    value: 0.35,
    oninput: () => review.viewer.draw(),
  });
  const settings = h(
    "div",
    { class: "pair", hidden: true },
    field("Register on", on),
    field("The other film's strength", opacity),
  );

  const isMisfiled = (image) => misfiledIn(timeline).some(({ id }) => id === image.id);

  /** The timeline has the header of an earlier store's film, which its case lacks until it is changed. */
  function imageOf(film) {
    const listed = timeline.images.find(({ image }) => image.id === film.image.id)?.image;
    return work.image(film.image.header || !listed ? film : { image: listed });
  }

  /** The patient's other films, oldest first. */
  function candidates() {
    if (isMisfiled(work.film.image)) return [];
    const own = work.saved.films.map((film) => ({
      case_id: work.saved.id,
      image: imageOf(film),
      age_years: work.age(film)?.years,
    }));
    const elsewhere = timeline.images.filter(
      ({ case_id, is_film }) => is_film && case_id !== work.saved.id,
    );
    const films = namedInOrder([...own, ...elsewhere], timeline.record);
    return films.filter(({ image }) => image.id !== work.film.image.id && !isMisfiled(image));
  }

  /** Gives { film, tracing }, or null if the film has no tracing. */
  async function traced({ case_id, image }) {
    const isOwn = case_id === work.saved.id;
    if (!isOwn && !otherCases.has(case_id)) otherCases.set(case_id, await get(`cases/${case_id}`));
    const film = (isOwn ? work.saved : otherCases.get(case_id)).films.find(
      (each) => each.image.id === image.id,
    );
    if (!film?.analysis.landmarks.length) return null;
    return {
      film,
      tracing: isOwn
        ? work.tracing(film)
        : { ...work.tracing(film), patient: film.analysis.patient },
    };
  }

  /** Whether the other film is the later. Where nothing tells, it asks, and is undefined until it is told. */
  function showOrder(other) {
    const known = orderInTime(other.image, imageOf(work.film), timeline.record);
    if (known) {
      put(
        ordering,
        h(
          "p",
          { class: "note" },
          `The other film is the ${known.isLater ? "later" : "earlier"} one, by their ${known.by}.`,
        ),
      );
      return known.isLater;
    }
    const pair = `${work.film.image.id} ${other.image.id}`;
    const answer = (words, isLater) =>
      button(words, () => (answers.set(pair, isLater), compare()), {
        "aria-pressed": answers.get(pair) === isLater,
      });
    const question = h("span", {}, "Neither dates nor ages say which film came first. Which did?");
    put(
      ordering,
      h(
        "div",
        { class: "callout stacked" },
        question,
        h("div", { class: "row" }, answer("This film", true), answer("The other film", false)),
      ),
    );
    return answers.get(pair);
  }

  function showNothing(words) {
    overlaid = null;
    settings.hidden = true;
    review.viewer.draw();
    put(result, words && h("p", { class: "note" }, words));
  }

  const compare = latest(async () => {
    const { revision, record } = work.saved;
    if (timelineAt !== revision)
      [timeline, timelineAt] = [await get(`patients/${record.id}/timeline`), revision];
    if (!work.film) return;
    const offered = candidates();
    const other = offered.find(({ image }) => image.id === otherId) ?? offered[0];
    const choice = ({ image, words, age_years }) =>
      button(
        age_years ? `${words} · ${years(age_years)}` : words,
        () => ((otherId = image.id), compare()),
        { "aria-pressed": image === other.image },
      );
    put(choices, offered.map(choice));
    if (!other) {
      put(ordering);
      return showNothing(
        isMisfiled(work.film.image)
          ? "This film's header names another patient, so it is compared with none."
          : NO_OTHER,
      );
    }
    const isLater = showOrder(other);
    if (isLater === undefined) return showNothing();
    const { film, tracing: theirs } = (await traced(other)) ?? {};
    if (!film) return showNothing("That film has no tracing.");
    const [before, after] = isLater ? [work.tracing(), theirs] : [theirs, work.tracing()];
    const [before_date, after_date] = isLater
      ? [imageOf(work.film).date, other.image.date]
      : [other.image.date, imageOf(work.film).date];
    let answer;
    try {
      answer = await post("landmarks:superimpose", {
        before,
        after,
        before_date,
        after_date,
        same_patient: true,
        registration: on.value,
      });
    } catch (error) {
      if (!error.code) throw error;
      return showNothing(error.message); // and no longer another pair's result
    }
    overlaid = null;
    if (answer.after_to_before.length) {
      const [a, c, e, b, d, f] = answer.after_to_before;
      const matrix = isLater
        ? new DOMMatrix([a, b, c, d, e, f])
        : new DOMMatrix([a, b, c, d, e, f]).inverse();
      const ghosts = theirs.landmarks.map(({ code, x_px, y_px }) => {
        const { x, y } = matrix.transformPoint({ x: x_px, y: y_px });
        return { code, x_px: x, y_px: y, kind: "other" };
      });
      overlaid = {
        outlines: [],
        ghosts,
        matrix,
        film: film.analysis.film,
        url: await picture(`cases/${other.case_id}/images/${film.image.id}/preview`),
      };
    }
    settings.hidden = false;
    review.viewer.draw();
    put(result, tables(answer));
  });

  function tables({ changes, shifts, notices }) {
    const { analyses } = session.catalogue;
    const analysis =
      analyses.find(({ code }) => code === localStorage.getItem("analysis")) ?? analyses[0];
    const rows = (list) =>
      list.map(({ name, unit, before, after, change, margin95 = 0 }) => {
        const words = signed(amount(change, unit));
        return [
          name,
          figure(before),
          figure(after),
          Math.abs(change) > margin95 ? h("b", {}, words) : h("span", { class: "note" }, words),
        ];
      });
    const isChosen = ({ code }) => analysis.measurement_codes.includes(code);
    const columns = (first) => [first, ">Earlier", ">Later", ">Change"];
    const moves = shifts.map((shift) => [
      shift.code,
      ...[shift.forward_mm, shift.down_mm].map((mm) => signed(amount(mm, "mm"))),
    ]);
    return [
      notices
        .filter(({ code }) => URGENT.includes(code))
        .map(({ message }) => h("p", { class: "callout" }, message)),
      overlaid &&
        h(
          "p",
          { class: "note" },
          h("span", { class: "this" }, "━ This film  "),
          h("span", { class: "other" }, "━ The other"),
        ),
      table(
        columns(analysis.name),
        rows(
          analysis.measurement_codes.flatMap((wanted) =>
            changes.filter(({ code }) => code === wanted),
          ),
        ),
      ),
      h("p", { class: "note" }, "A change in grey is within the model's own error."),
      h(
        "details",
        {},
        h("summary", {}, "The other measurements"),
        table(columns("Measurement"), rows(changes.filter((change) => !isChosen(change)))),
      ),
      moves.length > 0 &&
        h(
          "details",
          {},
          h("summary", {}, "How each point moved"),
          table(["Point", ">Forward", ">Down"], moves),
        ),
      notes(notices.filter(({ code }) => !URGENT.includes(code))),
    ];
  }

  const form = h(
    "div",
    {},
    h("p", { class: "note" }, "Compare with another of this patient's films."),
    choices,
    ordering,
    settings,
    result,
  );
  const element = h("div");

  function refresh() {
    const usable = work.film && may("analyze");
    if (usable !== form.isConnected)
      put(
        element,
        usable ? form : h("p", { class: "note" }, "Comparing needs a film, and the scope analyze."),
      );
    if (!usable || !review.settled || review.settled === shown) return;
    shown = review.settled;
    compare();
  }
  const scene = () =>
    overlaid && { ghosts: overlaid.ghosts, overlay: { ...overlaid, opacity: opacity.value } };
  return { element, refresh, scene };
}
