// Filing one drop's files, and keeping what became of each. The server says which are films.

import { ApiError, call, hasCode, upload } from "../common/api.js";
import { askWhy } from "../patients/overruling.js";
import { Progress } from "./progress.js";

/** @import { FiledImage, Identity, PatientRecord, Upload } from "../openapi.js" */
/** @import { Known } from "../patients/patient-picker.js" */

/**
 * With no `filed`, the file was not added, and `why` says why not.
 * @typedef {{ filed?: FiledImage, why?: string, waiting?: Upload }} Outcome
 * @typedef {{ case_id?: string, record_id?: string, undated_case_id?: string }} Existing
 * @typedef {Existing & { overrule_reason?: string }} Stated
 * @typedef {Stated & { new_patient?: { identity: Partial<Identity>, reference: string } }} Where
 */

const LEAVE_ALL = "Leave out all that differ";
const NOT_SAID = "Nobody said whose it is.";
const STOPPED = "You stopped before it was sent.";

/** @param {FiledImage} filed */
const imageOf = ({ case: { films, photos }, image_id }) =>
  [...films.map(({ image }) => image), ...photos].find(({ id }) => id === image_id);

export class Filing {
  /** @type {Map<File, Outcome>} */
  outcomes = new Map();
  #progress;
  #leavesAll = false;
  /**
   * By record: the case that this drop's images with no date share.
   * @type {Map<string, string>}
   */
  #undatedCases = new Map();

  /** @param {File[]} files */
  constructor(files) {
    this.files = files;
    this.#progress = new Progress(files);
  }

  get isStopped() {
    return this.#progress.signal.aborted;
  }

  get filed() {
    return [...this.outcomes.values()].flatMap(({ filed }) => filed ?? []);
  }

  /** The files that the server holds until it is told whose they are. */
  get waiting() {
    return this.files.filter((file) => this.outcomes.get(file)?.waiting);
  }

  /** @returns {Known[]} The patients who hold one of the files so far. */
  get patients() {
    const cases = new Map(this.filed.map((filed) => [filed.case.record.id, filed.case]));
    return [...cases.values()].map(({ record, reference }) => ({ record, reference }));
  }

  /** @param {File} file */
  byHeader(file) {
    return this.#file(file, {});
  }

  /**
   * @param {File} file
   * @param {string} case_id
   * @param {PatientRecord} record
   */
  intoCase(file, case_id, record) {
    return this.#file(file, { case_id }, record);
  }

  /**
   * @param {File} file
   * @param {PatientRecord} record
   */
  underPatient(file, record) {
    const undated_case_id = this.#undatedCases.get(record.id);
    return this.#file(file, { record_id: record.id, undated_case_id }, record);
  }

  /**
   * For a waiting file. With no name and no ID, the case takes the file's name.
   * @param {File} file
   * @param {Partial<Identity>} [identity]
   */
  underNewPatient(file, identity = {}) {
    const isNamed = identity.name || identity.patient_id;
    const reference = isNamed ? "" : file.name.replace(/\.\w+$/, "").slice(0, 200);
    return this.#file(file, { new_patient: { identity, reference } });
  }

  /** Erases what still waits. If that fails, the server does so within the hour. */
  async end() {
    this.#progress.end();
    for (const { waiting } of this.outcomes.values()) {
      if (!waiting) continue;
      const { upload_id } = waiting;
      await call("DELETE /v1/uploads/{upload_id}", { upload_id }, { attempts: 1 }).catch(() => {});
    }
  }

  /**
   * Gives the filed image, unless it was refused or waits.
   * @param {File} file
   * @param {Where} where
   * @param {PatientRecord} [record] Whom its header may contradict.
   */
  async #file(file, where, record) {
    const { waiting } = this.outcomes.get(file) ?? {};
    let isFinished = true;
    try {
      const answer = await this.#sendOrOverrule(file, where, record);
      const { filed } = answer;
      isFinished = Boolean(filed);
      this.outcomes.set(file, filed ? { filed } : { waiting: answer, why: NOT_SAID });
      if (filed && !filed.already_held && !imageOf(filed)?.date) {
        this.#undatedCases.set(filed.case.record.id, filed.case.id);
      }
      return filed;
    } catch (error) {
      if (!(error instanceof ApiError || this.isStopped)) throw error;
      this.outcomes.set(file, {
        waiting,
        why: error instanceof ApiError ? error.message : STOPPED,
      });
      return undefined;
    } finally {
      this.#progress.hide(isFinished);
    }
  }

  /**
   * @param {File} file
   * @param {Where} where
   * @param {PatientRecord} [record]
   */
  async #sendOrOverrule(file, where, record) {
    try {
      return await this.#send(file, where);
    } catch (error) {
      if (!hasCode(error, "ANOTHER_PATIENT") || !record || this.#leavesAll) throw error;
      const known = this.patients.find((each) => each.record.id === record.id)?.record ?? record;
      const { reason, choice } = await askWhy(
        { message: `${file.name}: ${error.message}`, differences: error.differences },
        [["The patient", known.identity]],
        this.files.length > 1 ? ["Leave it out", LEAVE_ALL] : ["Leave it out"],
      );
      this.#leavesAll = choice === LEAVE_ALL;
      if (!reason) throw error;
      return this.#send(file, { ...where, overrule_reason: reason });
    }
  }

  /**
   * @param {File} file
   * @param {Where} where
   */
  #send(file, where) {
    const { signal } = this.#progress;
    signal.throwIfAborted();
    const upload_id = this.outcomes.get(file)?.waiting?.upload_id;
    this.#progress.show(file, upload_id ? 1 : 0);
    if (upload_id) return call("POST /v1/uploads", { ...where, upload_id });
    const onProgress = (/** @type {number} */ sent) => this.#progress.show(file, sent);
    return upload("POST /v1/uploads", where, file, { signal, onProgress });
  }
}
