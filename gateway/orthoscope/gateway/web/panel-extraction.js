// @ts-nocheck
// biome-ignore-all lint: not ported yet
// The findings form, the plans on a chart of the teeth, and the space analysis.
import { post } from "./old-api.js";
import { field, h, latest, notes, numberOf, put, select, sync, table } from "./dom.js";
import { amount } from "./words.js";

const choices = (prefix, names) => [
  ["", "Not recorded"],
  ...Object.entries(names).map(([key, words]) => [`${prefix}_${key}`, words]),
];
const MOLARS = choices("MOLAR_RELATION", {
  CLASS_I: "Class I",
  HALF_CLASS_II: "Half Class II",
  CLASS_II: "Class II",
  HALF_CLASS_III: "Half Class III",
  CLASS_III: "Class III",
});
// A name, its words, and its choices or its limit in mm.
const FIELDS = [
  ["upper_crowding_mm", "Upper crowding, mm", 30],
  ["lower_crowding_mm", "Lower crowding, mm", 30],
  ["curve_of_spee_mm", "Curve of Spee, mm", 10],
  ["right_molars", "Right molars", MOLARS],
  ["left_molars", "Left molars", MOLARS],
  [
    "dentition",
    "Dentition",
    choices("DENTITION", { PERMANENT: "Permanent", MIXED: "Mixed", PRIMARY: "Primary" }),
  ],
  ["upper_midline_mm", "Upper midline, mm right", 15],
  ["lower_midline_mm", "Lower midline, mm right", 15],
  [
    "lips_apart",
    "Lips at rest",
    [
      ["", "Not recorded"],
      ["false", "Together"],
      ["true", "Apart"],
    ],
  ],
  [
    "posterior_crossbite",
    "Posterior crossbite",
    choices("POSTERIOR_CROSSBITE", {
      NONE: "None",
      ONE_SIDE: "One side",
      BOTH_SIDES: "Both sides",
    }),
  ],
];
const arch = (right, left) =>
  [7, 6, 5, 4, 3, 2, 1].map((n) => right + n).concat([1, 2, 3, 4, 5, 6, 7].map((n) => left + n));

function plans(extraction) {
  if (!extraction.primary) return h("p", { class: "callout" }, extraction.reason);
  const basis =
    extraction.basis === "EXTRACTION_BASIS_GUIDELINE" ? "Guideline-based" : "The clinic's model";
  const sum = (words, mm, items) => [
    h("tr", { class: "total" }, h("td", {}, words), h("td", {}, amount(mm, "mm"))),
    ...items.map((item) => [[item.name, h("small", {}, item.reason)], amount(item.mm, "mm")]),
  ];
  const { primary, alternate, guideline, upper, lower } = extraction;
  return [
    h("h2", { class: "verdict" }, primary.name),
    h(
      "div",
      { class: "row" },
      h("span", { class: "badge" }, basis),
      extraction.borderline && h("span", { class: "badge warn" }, "Borderline"),
    ),
    h("p", {}, primary.reason),
    h("p", {}, h("b", {}, `Alternate: ${alternate.name}. `), alternate.reason),
    guideline && h("p", {}, h("b", {}, `Guideline: ${guideline.name}. `), guideline.reason),
    extraction.tipping_points.map((tip) => h("p", { class: "note" }, tip)),
    table(
      ["Space", ">Size"],
      [
        ...sum("The upper arch needs", upper.needed_mm, upper.items),
        ...sum("The lower arch needs", lower.needed_mm, lower.items),
        ...sum("Each arch can find", extraction.allowance_mm, extraction.allowance),
      ],
    ),
    notes(extraction.notices),
  ];
}

export function extractionPanel(review) {
  const { work } = review;
  const disabled = !work.editable;
  const set = (name, value, gesture = name) =>
    work.draft.set({ [`findings/${name}`]: value }, gesture);
  const controls = FIELDS.map(([name, , kind]) =>
    Array.isArray(kind)
      ? select(
          kind,
          "",
          (value) =>
            set(
              name,
              { "": null, true: true, false: false, __proto__: null }[value] ?? (value || null),
            ),
          { disabled },
        )
      : h("input", {
          type: "number",
          min: -kind,
          max: kind,
          step: "any",
          disabled,
          oninput: ({ target }) => target.validity.valid && set(name, numberOf(target)),
        }),
  );
  const remarks = h("textarea", {
    rows: 1,
    maxlength: 10_000,
    disabled,
    oninput: () => set("notes", remarks.value),
  });
  const form = h(
    "div",
    { class: "form" },
    FIELDS.map(([, words], i) => field(words, controls[i])),
    field("Notes", remarks),
  );
  const [chart, result] = [
    h("div", { class: "teeth", role: "group", "aria-label": "Teeth. Press one that is missing." }),
    h("div"),
  ];
  let extraction;
  let shown;

  function drawChart() {
    const missing = work.findings.missing_teeth ?? [];
    const tooth = (number) => {
      const gone = missing.includes(number);
      const plan = ["primary", "alternate"].find((name) =>
        extraction?.[name]?.teeth.includes(number),
      );
      const onclick = () =>
        set(
          "missing_teeth",
          gone ? missing.filter((other) => other !== number) : [...missing, number],
          null,
        );
      const words = `${number}${plan ? `, extracted in the ${plan} plan` : ""}`;
      return h(
        "button",
        {
          type: "button",
          class: `tooth t${number % 10} ${plan ?? ""}`,
          "data-key": number,
          "aria-label": words,
          "aria-pressed": gone,
          disabled,
          onclick,
        },
        `${number}`,
      );
    };
    const key = h(
      "p",
      { class: "note" },
      "The patient's right is on the left. ",
      h("span", { class: "bad" }, "Filled: primary plan. "),
      h("span", { class: "warn" }, "Dashed: alternate only. "),
      "Press a tooth to mark it missing.",
    );
    put(
      chart,
      h("div", { class: "upper" }, arch(10, 20).map(tooth)),
      h("div", { class: "lower" }, arch(40, 30).map(tooth)),
      key,
    );
  }

  function show(found) {
    extraction = found;
    result.classList.remove("stale");
    put(
      result,
      found
        ? plans(found)
        : h(
            "p",
            { class: "note" },
            work.film ? "No plan is stored with this revision." : "A plan needs a film.",
          ),
    );
    drawChart();
  }

  const plan = latest(async () => {
    const { settled } = review;
    const found =
      settled &&
      (await post("measurements:planExtraction", { ...settled, findings: work.findings }));
    if (settled && settled === review.settled) show(found);
  });

  function refresh() {
    const { findings } = work;
    FIELDS.forEach(([name], i) =>
      sync(controls[i], `${findings[name] ?? ""}`.replace(/.*_UNSPECIFIED/, "")),
    );
    sync(remarks, findings.notes);
    drawChart();
    if (!work.film) return show();
    if (!review.settled) result.classList.add("stale");
    else if (review.settled !== shown)
      work.draft.dirty ? plan() : show(work.film.analysis.extraction);
    shown = review.settled;
  }
  return { element: h("div", {}, form, chart, result), refresh };
}
