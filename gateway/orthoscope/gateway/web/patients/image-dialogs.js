// Dating an image, moving it, and saying that it is its patient's. Each gives null if nothing was done.

import { AGE_YEARS } from "../common/ages.js";
import { call } from "../common/api.js";
import { choice } from "../common/choice.js";
import { field, select } from "../common/controls.js";
import { askAndDo } from "../common/dialogs.js";
import { dateInput, numberInput, readNumber } from "../common/forms.js";
import { STAGES } from "../common/identity.js";
import { html, nothing } from "../common/ui.js";
import { day, moment } from "../common/words.js";
import { againstHeader, askWhy, overruling } from "./overruling.js";
import { patientPicker } from "./patient-picker.js";

/** @import { Case, CaseSummary, Image, PatientRecord, Timeline, TimelineImage } from "../openapi.js" */

/** @typedef {Case | CaseSummary} Held The image's case. */

const UPDATE = "PATCH /v1/cases/{case_id}/images/{image_id}";

/**
 * @param {Held} held
 * @param {Image} image
 */
const named = (held, image) => ({
  case_id: held.id,
  image_id: image.id,
  base_revision: held.revision,
});

/** @param {Held} held */
const endsApproval = (held) =>
  held.approval
    ? html`<p class="callout">Its case is approved, and this ends the approval.</p>`
    : nothing;

/**
 * A case's reference, or else the days of its images.
 * @param {Held} held
 * @param {TimelineImage[]} images
 */
export function caseName(held, images) {
  const dates = images
    .filter(({ case_id, image }) => case_id === held.id && image.date)
    .map(({ image }) => day(image.date));
  const days = [...new Set([dates[0], dates.at(-1)])].join(" to ");
  const name = [days, held.reference].filter(Boolean).join(" · ");
  return name || `Case opened ${moment(held.create_time)}`;
}

/**
 * @param {Held} held
 * @param {Image} image
 */
export function editImage(held, image) {
  let { stage } = image;
  const chooseStage = (/** @type {Image["stage"]} */ chosen) => {
    stage = chosen;
  };
  const ofHeader = image.header?.date
    ? html`<p class="note">
        Its header says ${day(image.header.date)}. Clear the date to go back to that.
      </p>`
    : nothing;
  const age = numberInput("age", { ...AGE_YEARS, value: image.age_years });
  const view = () =>
    html`<div class="pair">
        ${field("Date", dateInput("date", image.date))}
        ${field("Stage", select(STAGES, stage, chooseStage))}
      </div>
      ${field("Age in years, if the dates do not give it", age)} ${ofHeader} ${endsApproval(held)}`;
  return askAndDo("When was it taken?", view, "Save", async ({ date, age }) => {
    const age_years = readNumber(age, AGE_YEARS).value ?? 0;
    const isSame =
      date === image.date && age_years === (image.age_years ?? 0) && stage === image.stage;
    return isSame ? null : call(UPDATE, { ...named(held, image), date, age_years, stage });
  });
}

/**
 * @param {Held} held
 * @param {Image} image
 * @param {Timeline} timeline
 */
export function moveImage(held, image, { record, cases, images }) {
  const [picker, where] = [patientPicker({ except: record.id }), choice("Where it goes")];
  const otherCases = cases
    .filter(({ id }) => id !== held.id)
    .map((other) => ({
      key: other.id,
      words: caseName(other, images),
      note: `A case of this patient${other.approval ? ". Its approval would end." : ""}`,
    }));
  const isNamed = image.header?.identity?.patient_id;
  const view = () =>
    html`${where.view([
        ...otherCases,
        {
          key: "new case",
          words: "A new case of this patient",
          note: image.date && "Or an unapproved one of the same date, if there is one",
        },
        { key: "another", words: "Another patient", more: picker.view() },
        { key: "header", words: isNamed ? "The patient whom its header names" : "A new patient" },
      ])}
      <p class="note">Its corrections and its exercises go with it.</p>
      ${endsApproval(held)}`;

  /** @param {{ to_case_id?: string, to_record_id?: string }} to */
  const mover = (to) => (/** @type {string} */ overrule_reason) =>
    call("POST /v1/cases/{case_id}/images/{image_id}:move", {
      ...named(held, image),
      ...to,
      overrule_reason,
    });

  return askAndDo("Move this image to", view, "Move", async () => {
    const chosen = where.chosen();
    if (chosen === "header") return overruling(mover({}), againstHeader(record, image));
    if (chosen === "another") {
      const other = picker.known()?.record;
      if (!other) return null;
      return overruling(mover({ to_record_id: other.id }), againstHeader(other, image));
    }
    const move = mover(
      chosen === "new case" ? { to_record_id: record.id } : { to_case_id: chosen },
    );
    // Within one patient, a reason that was given before still holds.
    if (image.overruling) return move(image.overruling.reason);
    return overruling(move, againstHeader(record, image));
  });
}

/**
 * @param {Held} held
 * @param {TimelineImage} listed
 * @param {PatientRecord} record
 */
export async function overruleImage(held, { image, differences }, record) {
  const ends = held.approval ? " Overruling that ends its case's approval." : "";
  const message = `The image's header names another patient.${ends}`;
  const { reason } = await askWhy({ message, differences }, againstHeader(record, image));
  return reason ? call(UPDATE, { ...named(held, image), overrule_reason: reason }) : null;
}
