// @ts-nocheck
// biome-ignore-all lint: not ported yet
// Every landmark, and the card of the chosen one.
import { session } from "./old-api.js";
import { button, h, put, table } from "./dom.js";
import { kindOf } from "./marks.js";
import { amount } from "./words.js";

const REASONS = {
  REVIEW_REASON_UNCERTAIN: "The model is unsure of it.",
  REVIEW_REASON_NETWORKS_DISAGREE: "The two networks put it in different places.",
  REVIEW_REASON_OFF_FILM: "It lies off the film, and no measurement uses it.",
  REVIEW_REASON_NOT_SHOWN: "The film shows nothing there, and no measurement uses it.",
};
const STATES = {
  review: "To check",
  detected: "Detected",
  derived: "Derived",
  placed: "By a person",
};

const doubt = (point) => (point.origin === "ORIGIN_DETECTED" ? point.radius95_px : 0);
export const byNeedOfReview = (points) =>
  points.toSorted((a, b) => b.needs_review - a.needs_review || doubt(b) - doubt(a));
export const definitionOf = (code) =>
  session.catalogue.landmarks.find((entry) => entry.code === code);

function radius(review, point) {
  if (!point?.radius95_px) return "";
  const scale = review.result.calibration.mm_per_px;
  return scale ? amount(point.radius95_px * scale, "mm") : `${Math.round(point.radius95_px)} px`;
}

export function pointCard(review) {
  const { point, selected, work } = review;
  const { name, definition } = definitionOf(selected);
  const isModels = work.film?.detection?.landmarks.some(({ code }) => code === selected);
  const unlocks =
    review.result?.omitted
      .filter((gap) => gap.missing_landmarks.includes(selected))
      .map((gap) => gap.name) ?? [];
  let about = "Placed by a person.";
  if (!point)
    about = `Not placed yet.${unlocks.length ? ` It is needed for: ${unlocks.join("; ")}.` : ""}`;
  else if (kindOf(point) === "derived")
    about = point.radius95_px
      ? `Derived from the profile, to an estimated ${radius(review, point)}.`
      : "Constructed from the teeth.";
  else if (point.radius95_px)
    about = `95% radius ${radius(review, point)}. ${REASONS[point.review_reason] ?? ""}`;
  return h(
    "section",
    { class: "card", "aria-label": "The chosen point" },
    h("h2", {}, `${selected} · ${name}`),
    h("p", {}, definition),
    h(
      "div",
      { class: "row" },
      h("span", { class: `grow ${point?.needs_review ? "review" : "note"}` }, about),
      work.editable &&
        point &&
        (kindOf(point) !== "placed"
          ? button("Confirm", () => review.confirm())
          : button(isModels ? "Back to the model's" : "Remove", () => review.giveBack())),
    ),
  );
}

export function pointsPanel(review) {
  const element = h("div");
  function refresh() {
    if (!review.work.film)
      return put(element, h("p", { class: "note" }, "There is no film to trace."));
    const points = review.work.points();
    const row = (code, point) => {
      const name = h(
        "button",
        { type: "button", class: "plain", "data-key": code },
        h("b", {}, code),
        ` ${definitionOf(code).name}`,
      );
      const state = point
        ? h("span", { class: kindOf(point) }, STATES[kindOf(point)])
        : h("span", { class: "note" }, "Not placed");
      const attributes = {
        class: `choosable${code === review.selected ? " chosen" : ""}`,
        onclick: () => review.goTo(code),
      };
      return h(
        "tr",
        attributes,
        [name, state, radius(review, point)].map((cell) => h("td", {}, cell)),
      );
    };
    const lacking = session.catalogue.landmarks.filter(
      ({ code }) => !points.some((point) => point.code === code),
    );
    put(
      element,
      table(
        ["Point", "State", ">95% radius"],
        [...points.map((point) => row(point.code, point)), ...lacking.map(({ code }) => row(code))],
      ),
      h(
        "p",
        { class: "note" },
        "Choose a point that is not placed, then click the film. Its measurements then appear.",
      ),
    );
  }
  return { element, refresh };
}
