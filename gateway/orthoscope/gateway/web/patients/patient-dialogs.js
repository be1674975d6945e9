// Opening, editing and merging a patient's record. Each gives null if nothing was done.

import { call } from "../common/api.js";
import { field, select } from "../common/controls.js";
import { ask, askAndDo } from "../common/dialogs.js";
import { dateInput } from "../common/forms.js";
import { nameOf, SEXES, sideBySide } from "../common/identity.js";
import { catalogue } from "../common/state.js";
import { html, nothing } from "../common/ui.js";
import { capitalised } from "../common/words.js";
import { isSuspect, overruling } from "./overruling.js";
import { patientPicker } from "./patient-picker.js";

/** @import { Identity, PatientRecord, Timeline } from "../openapi.js" */

const TEXTS = /** @type {const} */ (["name", "patient_id", "issuer", "birth_date"]);

/** @param {Partial<PatientRecord>} record */
function recordForm({ identity, population = "" }) {
  const firstSex = identity?.sex ?? "SEX_UNSPECIFIED";
  const chosen = { sex: firstSex, population };
  const names = new Set(["", population, ...catalogue().norm_sets.map((set) => set.population)]);
  const populations = [...names].map(
    (name) => /** @type {const} */ ([name, capitalised(name) || "General norms"]),
  );
  /** @type {(name: (typeof TEXTS)[number], maxLength: number) => unknown} */
  const text = (name, maxLength) =>
    html`<input
      name=${name}
      autocomplete="off"
      maxlength=${maxLength}
      value=${identity?.[name] ?? nothing}
    />`;

  return {
    view: () =>
      html`${field("Name", text("name", 200))}
        <div class="pair">
          ${field("ID", text("patient_id", 64))} ${field("Who issued the ID", text("issuer", 64))}
          ${field("Birth date", dateInput("birth_date", identity?.birth_date))}
          ${field(
            "Sex",
            select(SEXES, chosen.sex, (sex) => Object.assign(chosen, { sex })),
          )}
        </div>
        ${field(
          "Population",
          select(populations, chosen.population, (name) =>
            Object.assign(chosen, { population: name }),
          ),
        )}`,
    /** @param {Record<string, string>} fields */
    read(fields) {
      const [name, patient_id, issuer, birth_date] = TEXTS.map((each) => fields[each].trim());
      const typed = { name, patient_id, issuer, birth_date, sex: chosen.sex };
      const isSame =
        chosen.sex === firstSex && TEXTS.every((each) => typed[each] === (identity?.[each] ?? ""));
      return { identity: typed, isSame, population: chosen.population };
    },
  };
}

export function newPatient() {
  const form = recordForm({});
  return askAndDo("New patient", form.view, "Add", (fields) => {
    const { identity, population } = form.read(fields);
    return call("POST /v1/patients", { identity, population });
  });
}

/** @param {Timeline} timeline */
export function editPatient({ record, images }) {
  const form = recordForm(record);
  const about = html`<p class="note">
    Ages and norms follow in each case. An approved case keeps its values.
  </p>`;
  const view = () => [form.view(), about];
  return askAndDo("Edit the patient", view, "Save", (fields) => {
    const { identity, isSame, population } = form.read(fields);
    const suspect = images.find(({ image }) => isSuspect(image, { ...record, identity }));
    /** @param {string} overrule_reason */
    const save = (overrule_reason) =>
      call("PATCH /v1/patients/{record_id}", {
        record_id: record.id,
        base_revision: record.revision,
        // Sent unchanged, what only a header gave would become a person's word, and outlast its image.
        identity: isSame ? undefined : identity,
        population,
        overrule_reason,
      });
    return overruling(save, [
      ["As you typed it", identity],
      ["An image's header", suspect?.image.header?.identity ?? record.identity],
    ]);
  });
}

/** @param {Timeline} timeline */
export async function mergeInto({ record, cases }) {
  const name = nameOf(record, cases[0]?.reference);
  const picker = patientPicker({ except: record.id });
  const answer = await ask(`Merge another record into ${name}`, picker.view, ["Go on", "Cancel"]);
  const other = picker.known();
  if (answer !== "Go on" || !other) return null;
  /** @type {[string, Identity | undefined][]} */
  const columns = [
    ["This record", record.identity],
    ["The other", other.record.identity],
  ];
  const view = () =>
    html`<p>
        The record of ${nameOf(other.record, other.reference)} ends, and what it holds
        (${other.cases}) goes to ${name}. This cannot be undone.
      </p>
      ${sideBySide(columns, [])}`;
  if ((await ask("Merge these records?", view, ["Merge", "Cancel"])) !== "Merge") return null;
  const both = { record_id: record.id, other_record_id: other.record.id };
  /** @param {string} overrule_reason */
  const merge = (overrule_reason) =>
    call("POST /v1/patients/{record_id}:merge", { ...both, overrule_reason });
  return overruling(merge, columns);
}
