// @ts-nocheck
// biome-ignore-all lint: not ported yet
// Dating an image, moving it, and saying that it is its patient's. Each gives null if nothing was done.
// `held` is the image's case, or that case's summary.
import { MAX_AGE, MIN_AGE } from "./ages.js";
import { call, post } from "./old-api.js";
import { field, h, select } from "./dom.js";
import { askAndDo, choice, dateInput } from "./old-forms.js";
import { STAGES } from "./identity.js";
import { againstHeader, askWhy, overruling } from "./overruling.js";
import { patientPicker } from "./patient-picker.js";
import { day, moment } from "./words.js";

const pathOf = (held, image) => `cases/${held.id}/images/${image.id}`;
const update = (held, image, changes) =>
  call("PATCH", pathOf(held, image), { body: { base_revision: held.revision, ...changes } });
const endsApproval = (held) =>
  held.approval &&
  h("p", { class: "callout" }, "Its case is approved, and this ends the approval.");

/** A case's reference, or else the days of its images. */
export function caseName(held, images) {
  const dates = images
    .filter(({ case_id, image }) => case_id === held.id && image.date)
    .map(({ image }) => day(image.date));
  const days = [...new Set([dates[0], dates.at(-1)])].join(" to ");
  return (
    [days, held.reference].filter((words) => words).join(" · ") ||
    `Case opened ${moment(held.create_time)}`
  );
}

export function editImage(held, image) {
  const date = dateInput({ value: image.date });
  const age = h("input", {
    type: "number",
    min: MIN_AGE,
    max: MAX_AGE,
    step: "any",
    value: image.age_years,
  });
  const stage = select(STAGES, image.stage, () => {});
  const content = [
    h("div", { class: "pair" }, field("Date", date), field("Stage", stage)),
    field("Age in years, if the dates do not give it", age),
    image.header?.date &&
      h(
        "p",
        { class: "note" },
        `Its header says ${day(image.header.date)}. Clear the date to go back to that.`,
      ),
    endsApproval(held),
  ];
  return askAndDo("When was it taken?", content, "Save", () => {
    const changes = { date: date.value, age_years: age.valueAsNumber || 0, stage: stage.value };
    const isSame =
      changes.date === image.date &&
      changes.age_years === (image.age_years ?? 0) &&
      changes.stage === image.stage;
    return isSame ? null : update(held, image, changes);
  });
}

export function moveImage(held, image, { record, cases, images }) {
  const picker = patientPicker({ except: record.id });
  const others = cases.filter(({ id }) => id !== held.id);
  const where = choice("Where it goes", [
    ...others.map((other) => ({
      value: { to_case_id: other.id },
      words: caseName(other, images),
      note: other.approval
        ? "A case of this patient. Its approval would end."
        : "A case of this patient",
    })),
    {
      value: { to_record_id: record.id },
      words: "A new case of this patient",
      note: image.date && "Or an unapproved one of the same date, if there is one",
    },
    { value: "another", words: "Another patient", more: picker.element },
    {
      value: {},
      words: image.header?.identity?.patient_id
        ? "The patient whom its header names"
        : "A new patient",
    },
  ]);
  const about = h("p", { class: "note" }, "Its corrections go with it.");
  return askAndDo("Move this image to", [where.element, about, endsApproval(held)], "Move", () => {
    const patient = where.value() === "another" ? picker.value().record : record;
    const to = patient === record ? where.value() : { to_record_id: patient.id };
    const move = (reason) =>
      post(`${pathOf(held, image)}:move`, {
        base_revision: held.revision,
        ...to,
        overrule_reason: reason,
      });
    // Within one patient, a reason that was given before still holds.
    const staysTheirs = patient === record && Object.keys(to).length > 0;
    if (staysTheirs && image.overruling) return move(image.overruling.reason);
    return overruling(move, againstHeader(patient, image));
  });
}

export async function overruleImage(held, image, record) {
  const message = `The image's header names another patient.${held.approval ? " Overruling that ends its case's approval." : ""}`;
  const { reason } = await askWhy(message, againstHeader(record, image));
  return reason ? update(held, image, { overrule_reason: reason }) : null;
}
