// @ts-nocheck
// biome-ignore-all lint: not ported yet
// The crossbite findings, and each photo under its map.
import { picture } from "./old-api.js";
import { button, chooseFiles, h, notes, put, reporting } from "./dom.js";
import { named, percent } from "./words.js";

const KINDS = {
  CROSSBITE_STATUS_PRESENT: "bad",
  CROSSBITE_STATUS_UNSURE: "warn",
  CROSSBITE_STATUS_ABSENT: "good",
};

function finding(words, { status, probability, reason }, more) {
  const state =
    { CROSSBITE_STATUS_PRESENT: "Seen", CROSSBITE_STATUS_ABSENT: "Not seen" }[status] ??
    named(status, 2);
  const said =
    probability === undefined
      ? state
      : `${state}, ${percent(Math.min(0.99, Math.max(0.01, probability)))}`;
  return [
    h("dt", {}, words),
    h(
      "dd",
      {},
      h("span", { class: `badge ${KINDS[status] ?? ""}` }, said),
      more,
      reason &&
        h(
          "small",
          {},
          reason.split("`").map((part, i) => (i % 2 ? h("code", {}, part) : part)),
        ),
    ),
  ];
}

/** The browser smooths the grid as it stretches it over the photo. */
function heat({ columns, cells }) {
  const canvas = h("canvas", {
    width: columns,
    height: cells.length / columns,
    role: "img",
    "aria-label": "Where the network found signs of a crossbite",
  });
  const pixels = Uint8ClampedArray.from(cells.flatMap((cell) => [0, 220, 255, 1.8 * cell]));
  canvas.getContext("2d").putImageData(new ImageData(pixels, columns), 0, 0);
  return canvas;
}

export function photosPanel(review) {
  const { work } = review;
  const element = h("div");
  let shown;

  function photo({ id }) {
    const found = work.saved.assessed_photos.find((entry) => entry.image_id === id)?.assessment;
    const view = found ? named(found.view, 2) : "Not yet assessed";
    const image = h("img", { alt: `Photo: ${view}` });
    reporting(async () => (image.src = await picture(`${work.path}/images/${id}/preview`)))();
    const map = found?.activation_map && heat(found.activation_map);
    const toggle = ({ target }) => target.setAttribute("aria-pressed", !(map.hidden = !map.hidden));
    const assessed = ["frontal", "lateral"].filter(
      (name) => found?.[name].probability !== undefined,
    );
    return h(
      "figure",
      {},
      h(
        "figcaption",
        {},
        h(
          "div",
          { class: "row" },
          h("b", { class: "grow" }, view),
          map && button("Map", toggle, { "aria-pressed": true }),
          work.editable && button("Delete", () => review.bar.removeImage("photo", id)),
        ),
        found?.refusal && h("p", { class: "note" }, found.refusal.message),
        assessed.length > 0 &&
          h(
            "dl",
            {},
            assessed.map((name) => finding(named(name, 0), found[name])),
          ),
      ),
      h("div", { class: "photo" }, image, map),
      map &&
        h(
          "small",
          {},
          "Blue marks where the network found signs of a crossbite. It outlines no tooth.",
        ),
    );
  }

  function refresh() {
    if (shown === work.saved) return;
    const { crossbite, photos, missing } = (shown = work.saved);
    const overjet = crossbite?.reverse_overjet;
    put(
      element,
      missing.map(({ message }) => h("p", { class: "callout" }, message)),
      crossbite && [
        h("h2", { class: "verdict" }, "Crossbite"),
        h(
          "dl",
          {},
          finding("Frontal", crossbite.frontal),
          finding("Lateral", crossbite.lateral),
          finding(
            "Reverse overjet, from the film",
            overjet,
            overjet.overjet_mm !== undefined && ` Overjet ${overjet.overjet_mm.toFixed(1)} mm`,
          ),
          crossbite.grades.map((grade) => [
            h("dt", {}, `${grade.index}, ${grade.finding}`),
            h("dd", {}, grade.grades.join(" or "), h("small", {}, grade.note)),
          ]),
        ),
        h("p", {}, crossbite.referral_hint),
        notes(crossbite.notices),
      ],
      photos.map(photo),
      work.editable
        ? h(
            "div",
            { class: "zone" },
            h("p", {}, "Drop intraoral photos here"),
            chooseFiles("Choose photos", (files) => review.add(files)),
          )
        : !photos.length && h("p", { class: "note" }, "This case has no photo."),
    );
  }
  return { element, refresh };
}
