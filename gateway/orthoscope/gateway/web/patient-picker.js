// @ts-nocheck
// biome-ignore-all lint: not ported yet
// Choosing a patient in a dialog: one who is found by a search, or a new one.
import { get } from "./old-api.js";
import { field, h, latest, put } from "./dom.js";
import { choice } from "./old-forms.js";
import { nameOf, particulars } from "./identity.js";
import { counted } from "./words.js";

const MAX_FOUND = 6;

/**
 * `value()` is { record, reference }, or { identity } for a new patient.
 * `suggested` are such values, shown until something is searched for. `except` is a record's id.
 */
export function patientPicker({ suggested = [], except = "", offersNew = false } = {}) {
  const [name, number] = [h("input", { maxlength: 200 }), h("input", { maxlength: 64 })];
  const fresh = {
    value: "new",
    words: "A new patient",
    more: h("div", { class: "pair" }, field("Name, if known", name), field("ID, if known", number)),
  };
  const search = h("input", { type: "search", oninput: () => look() });
  const list = h("div");
  let chosen;

  function offer(patients, remark) {
    const options = patients.map((patient) => ({
      value: patient,
      words: nameOf(patient.record, patient.reference),
      note: [particulars(patient.record.identity), patient.cases]
        .filter((words) => words)
        .join(" · "),
    }));
    if (offersNew) options.push(fresh);
    chosen = choice("The patient", options);
    search.setCustomValidity(options.length ? "" : "Find the patient, and choose them.");
    put(list, remark && h("p", { class: "note" }, remark), chosen.element);
  }

  const look = latest(async () => {
    if (!search.value.trim()) return offer(suggested);
    const { patients, next_page_token } = await get("patients", {
      search: search.value,
      page_size: MAX_FOUND,
    });
    const found = patients
      .filter(({ record }) => record.id !== except)
      .map(({ record, latest_case, case_count }) => ({
        record,
        reference: latest_case?.reference,
        cases: counted(case_count, "case"),
      }));
    if (next_page_token) offer(found, "More patients match. Type more of the name or ID.");
    else offer(found, !found.length && "No patient is found.");
  });

  offer(suggested);
  const value = () =>
    chosen.value() === "new"
      ? { identity: { name: name.value.trim(), patient_id: number.value.trim() } }
      : chosen.value();
  return { element: h("div", {}, field("Find a patient by name or ID", search), list), value };
}
