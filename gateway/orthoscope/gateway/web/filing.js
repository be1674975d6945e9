// @ts-nocheck
// biome-ignore-all lint: not ported yet
// Filing one drop's files, and keeping what became of each. The server says which are films.
import { call, post } from "./old-api.js";
import { askWhy } from "./overruling.js";
import { h } from "./dom.js";

const LEAVE_ALL = "Leave out all that differ";
const imageOf = (filed) =>
  [...filed.case.films.map(({ image }) => image), ...filed.case.photos].find(
    ({ id }) => id === filed.image_id,
  );
export const patientOf = (saved) => ({ record: saved.record, reference: saved.reference });

export class Filing {
  outcomes = new Map(); // by file: { filed } or { error }
  #progress = h("div", { class: "toast" });
  #leavesAll = false;
  #undatedCases = new Map(); // by record: the case that this drop's images with no date share

  /** `added` is called with each image that has been filed. */
  constructor(files, added = () => {}) {
    Object.assign(this, { files, added });
  }

  get filed() {
    return [...this.outcomes.values()].map(({ filed }) => filed).filter((filed) => filed);
  }

  /** The patients who have got an image so far. */
  get patients() {
    return [
      ...new Map(this.filed.map((filed) => [filed.case.record.id, patientOf(filed.case)])).values(),
    ];
  }

  leaveOut(file, message) {
    this.outcomes.set(file, { error: { message } });
  }

  byHeader(file) {
    return this.#note(file, () => this.#import(file, {}));
  }

  intoCase(file, case_id, record) {
    return this.#note(file, () => this.#import(file, { case_id }, record));
  }

  /** The server finds the case of an image's date. It would open a case for each image that has none. */
  underPatient(file, record) {
    return this.#note(file, async () => {
      const case_id = this.#undatedCases.get(record.id);
      const filed = await this.#import(
        file,
        case_id ? { case_id } : { record_id: record.id },
        record,
      );
      const image = imageOf(filed);
      if (!case_id || !image.date || filed.already_held) return filed;
      const move = {
        base_revision: filed.case.revision,
        to_record_id: record.id,
        overrule_reason: image.overruling?.reason,
      };
      return post(`cases/${case_id}/images/${image.id}:move`, move).catch(() => filed); // it is its patient's either way
    });
  }

  /** With no identity, the case takes the file's name. What was opened for a refused file is deleted. */
  underNewPatient(file, identity = {}) {
    return this.#note(file, async () => {
      const isNamed = identity.name || identity.patient_id;
      const reference = file.name.replace(/\.\w+$/, "").slice(0, 200);
      const opened = await (isNamed
        ? post("patients", { identity })
        : post("cases", { reference }));
      const record = isNamed ? opened : opened.record;
      try {
        return await this.#import(
          file,
          isNamed ? { record_id: record.id } : { case_id: opened.id },
          record,
        );
      } catch (error) {
        await call("DELETE", `patients/${record.id}`);
        throw error;
      }
    });
  }

  async #import(file, to, record) {
    try {
      return await post("images:import", file, to);
    } catch (error) {
      if (error.code !== "ANOTHER_PATIENT" || !record || this.#leavesAll) throw error;
      const known =
        this.patients.find((patient) => patient.record.id === record.id)?.record ?? record;
      const otherChoices = this.files.length > 1 ? ["Leave it out", LEAVE_ALL] : ["Leave it out"];
      const { reason, choice } = await askWhy(
        `${file.name}: ${error.message}`,
        [["The patient", known.identity]],
        otherChoices,
      );
      this.#leavesAll = choice === LEAVE_ALL;
      if (!reason) throw error;
      return post("images:import", file, { ...to, overrule_reason: reason });
    }
  }

  /** Gives the filed image, or null if it was refused. */
  async #note(file, attempt) {
    this.#progress.textContent = `Adding ${file.name} (${this.files.indexOf(file) + 1} of ${this.files.length})…`;
    document.getElementById("toasts").append(this.#progress);
    try {
      const filed = await attempt();
      this.outcomes.set(file, { filed });
      if (!imageOf(filed).date && !filed.already_held)
        this.#undatedCases.set(filed.case.record.id, filed.case.id);
      this.added(filed);
      return filed;
    } catch (error) {
      if (!error.code) throw error;
      this.outcomes.set(file, { error });
      return null;
    } finally {
      this.#progress.remove();
    }
  }
}
