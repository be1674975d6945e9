// Choosing a patient in a dialog: one who is found by a search, or a new one.

import { call } from "../common/api.js";
import { choice } from "../common/choice.js";
import { field, valueIn } from "../common/controls.js";
import { nameOf, particulars } from "../common/identity.js";
import { resource } from "../common/resource.js";
import { act, html, live, nothing, ref } from "../common/ui.js";
import { counted } from "../common/words.js";

/** @import { PatientRecord } from "../openapi.js" */

/**
 * `reference` is their latest case's, and `cases` says how many they have.
 * @typedef {{ record: PatientRecord, reference?: string, cases?: string }} Known
 */

const MAX_FOUND = 6;
const NEW = "new";

/**
 * @param {object} options
 * @param {Known[]} [options.suggested] Shown until something is searched for.
 * @param {string} [options.except] A record's id.
 * @param {boolean} [options.offersNew]
 */
export function patientPicker({ suggested = [], except = "", offersNew = false }) {
  const typed = { search: "", name: "", patient_id: "" };
  const which = choice("The patient");
  const found = resource((/** @type {string} */ search) =>
    call("GET /v1/patients", { search, page_size: MAX_FOUND }),
  );

  /** @returns {{ patients: Known[], remark?: string }} */
  function offered() {
    if (!typed.search.trim()) return { patients: suggested };
    const { value, error } = found(typed.search);
    if (error || !value) return { patients: [], remark: error?.message };
    const patients = value.patients
      .filter(({ record }) => record.id !== except)
      .map(({ record, latest_case, case_count }) => ({
        record,
        reference: latest_case?.reference,
        cases: counted(case_count, "case"),
      }));
    if (value.next_page_token) {
      return { patients, remark: "More patients match. Type more of the name or ID." };
    }
    return { patients, remark: patients.length ? "" : "No patient is found." };
  }

  /**
   * @param {keyof typeof typed} name
   * @param {number} maxLength
   * @param {string} [fault]
   */
  function input(name, maxLength, fault = "") {
    const keep = (/** @type {Event} */ event) => Object.assign(typed, { [name]: valueIn(event) });
    return html`<input
      type=${name === "search" ? "search" : "text"}
      maxlength=${maxLength}
      .value=${live(typed[name])}
      @input=${act(keep)}
      ${ref((element) => /** @type {HTMLInputElement | undefined} */ (element)?.setCustomValidity(fault))}
    />`;
  }

  function view() {
    const { patients, remark } = offered();
    /** @type {import("../common/choice.js").Option[]} */
    const options = patients.map(({ record, reference, cases }) => ({
      key: record.id,
      words: nameOf(record, reference),
      note: [particulars(record.identity), cases].filter(Boolean).join(" · "),
    }));
    if (offersNew) {
      const more = html`<div class="pair">
        ${field("Name, if known", input("name", 200))}
        ${field("ID, if known", input("patient_id", 64))}
      </div>`;
      options.push({ key: NEW, words: "A new patient", more });
    }
    const fault = options.length ? "" : "Find the patient, and choose them.";
    return html`${field("Find a patient by name or ID", input("search", 200, fault))}
    ${remark ? html`<p class="note">${remark}</p>` : nothing} ${which.view(options)}`;
  }

  return {
    view,
    /** The chosen patient, unless it is a new one. */
    known: () => offered().patients.find(({ record }) => record.id === which.chosen()),
    newIdentity: () => ({ name: typed.name.trim(), patient_id: typed.patient_id.trim() }),
  };
}
