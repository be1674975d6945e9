// @ts-nocheck
// biome-ignore-all lint: not ported yet
// How a patient and their images are named and described.
import { byDate } from "./ages.js";
import { h, table } from "./dom.js";
import { day, moment } from "./words.js";

export const SEXES = [
  ["SEX_UNSPECIFIED", "Sex unknown"],
  ["SEX_FEMALE", "Female"],
  ["SEX_MALE", "Male"],
];
export const STAGES = [
  ["TREATMENT_STAGE_UNSPECIFIED", "Not recorded"],
  ["TREATMENT_STAGE_BEFORE", "Before treatment"],
  ["TREATMENT_STAGE_DURING", "During treatment"],
  ["TREATMENT_STAGE_AFTER", "After treatment"],
];

/** Empty for the first choice, which is "unknown". */
const wordsFor = (choices, value) => choices.slice(1).find(([key]) => key === value)?.[1] ?? "";
export const stageOf = (image) => wordsFor(STAGES, image.stage);

/** Each part in words, under the name that the server gives it in a refusal. */
export function partsOf({ name = "", patient_id = "", issuer, birth_date, sex } = {}) {
  return {
    name,
    ID: patient_id && issuer ? `${patient_id} (${issuer})` : patient_id,
    "birth date": birth_date ? day(birth_date) : "",
    sex: wordsFor(SEXES, sex),
  };
}

/** `reference` is a case's, for a record that has no name. */
export const nameOf = (record, reference) =>
  record.identity?.name || reference || record.identity?.patient_id || "Unnamed patient";
export const patientLink = (record, reference) =>
  h("a", { href: `#/patients/${record.id}` }, nameOf(record, reference));

/** Such as "ID 1042 · born 14 Mar 2014 · Female". */
export function particulars(identity) {
  const { ID, "birth date": born, sex } = partsOf(identity);
  return [ID && `ID ${ID}`, born && `born ${born}`, sex].filter((words) => words).join(" · ");
}

export const inFull = (identity) =>
  [identity?.name, particulars(identity)].filter((words) => words).join(" · ");

/** `columns` are pairs of a heading and an identity. The parts named in `differing` are marked. */
export function sideBySide(columns, differing) {
  const parts = columns.map(([, identity]) => partsOf(identity));
  const rows = Object.keys(parts[0]).map((name) => {
    const differs = differing.includes(name);
    const label = [
      name[0].toUpperCase() + name.slice(1),
      differs && h("span", { class: "bad" }, " differs"),
    ];
    return [label, ...parts.map((part) => h(differs ? "b" : "span", {}, part[name] || "–"))];
  });
  return table(["Part", ...columns.map(([heading]) => heading)], rows, { class: "identities" });
}

export function overruled({ differences, reason, author_name, time }) {
  return `Differs in ${differences.join(", ")}. Overruled by ${author_name}, ${moment(time)}: “${reason}”`;
}

/** In order of date, each with `words` such as "14 Mar 2026, before treatment". Equal names get numbers. */
export function namedInOrder(items, record) {
  const earlierFirst = byDate(record);
  const sorted = items.toSorted((a, b) => earlierFirst(a.image, b.image));
  const names = sorted.map(({ image }) =>
    [image.date ? day(image.date) : "No date", stageOf(image).toLowerCase()]
      .filter((words) => words)
      .join(", "),
  );
  return sorted.map((item, i) => {
    const isShared = names.indexOf(names[i]) !== names.lastIndexOf(names[i]);
    const number = names.slice(0, i + 1).filter((name) => name === names[i]).length;
    return { ...item, words: isShared ? `${names[i]} (${number})` : names[i] };
  });
}
