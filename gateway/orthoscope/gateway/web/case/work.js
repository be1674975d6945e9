// A case as it is being edited: its latest revision, and this tab's edits on top of that.
// Each edit remembers the saved value that it was made over. If the saved value is now another,
// someone else has changed it, and that is a conflict until a person chooses.

import { call, hasCode, isPassing } from "../common/api.js";
import { Draft, same } from "../common/drafts.js";
import { may, state } from "../common/state.js";
import { update } from "../common/ui.js";
import { fieldOf } from "./edits.js";

/** @import { CaseEditsInput, CaseView } from "../openapi.js" */

/** After any other failure, a save may yet have been made. */
const REFUSALS = ["CONFLICT", "INVALID_ARGUMENT", "INVALID_LANDMARKS"];

/**
 * @typedef {object} Edit
 * @property {unknown} value
 * @property {unknown} over What was saved, and seen, when it was made.
 * @property {string} label
 * @property {{ text: string, fault: string }} [invalid] What was typed, if it is no value.
 * @property {unknown[]} [sent] Its values in saves whose answers have not come.
 */

/**
 * The whole of a view that leaves out what `base` has.
 * @param {CaseView} view
 * @param {CaseView} base
 * @returns {CaseView}
 */
export function completed(view, base) {
  const [ours, theirs] = [view.case, base.case];
  const ids = view.images.map(({ image }) => image.id);
  const from = (/** @type {string} */ id) =>
    view.unchanged_image_ids.includes(id) ? theirs : ours;
  const films = ids.flatMap((id) => from(id).films.filter(({ image }) => image.id === id));
  const assessed_photos = ids.flatMap((id) =>
    from(id).assessed_photos.filter(({ image_id }) => image_id === id),
  );
  return { ...view, case: { ...ours, films, assessed_photos }, unchanged_image_ids: [] };
}

export class Work {
  /** @type {Draft<Edit>} */
  draft;
  /** Whether the last look for a newer revision found the server, and the case. */
  link = /** @type {"live" | "unreachable" | "deleted"} */ ("live");
  isSending = false;
  /** The revisions since this one may be news. */
  acknowledged;
  /** @type {Set<number>} */
  #own = new Set();
  /** @type {{ name: string, text: string } | undefined} */
  #typing;
  /** @type {Promise<unknown>} */
  #turn = Promise.resolve();

  /**
   * @param {CaseView} view
   * @param {boolean} isPast Whether it is an earlier revision, which is only shown.
   */
  constructor(view, isPast) {
    this.view = view;
    this.isPast = isPast;
    this.acknowledged = view.case.revision;
    this.draft = new Draft(this.editable ? view.case.id : "shown only");
    this.#rebase();
  }

  get saved() {
    return this.view.case;
  }

  get editable() {
    return may("write") && !this.isPast && this.link !== "deleted";
  }

  get dirty() {
    return this.draft.dirty;
  }

  /** Each edit, with its name and what that stands for. One whose image is gone has no `field`. */
  get edits() {
    return Object.entries(this.draft.changes).map(([name, edit]) => ({
      ...edit,
      name,
      field: fieldOf(this.saved, name),
    }));
  }

  get conflicts() {
    return this.edits.filter(({ field, over }) => !field || !same(field.replaces, over));
  }

  get invalid() {
    return this.edits.filter(({ invalid }) => invalid);
  }

  /** The revisions that have come while the case was open, and that this tab did not make. */
  get news() {
    const count = this.saved.revision - this.acknowledged;
    const numbers = Array.from({ length: count }, (_, i) => this.acknowledged + 1 + i);
    return numbers.filter((number) => !this.#own.has(number));
  }

  /** All the edits that have a value, as they are both previewed and saved. */
  get request() {
    /** @type {CaseEditsInput} */
    const request = {};
    for (const { field, value, invalid } of this.edits) {
      if (!invalid) field?.write(request, value);
    }
    return request;
  }

  /**
   * As it stands, saved or not. Null for none.
   * @param {string} name
   * @returns {unknown}
   */
  get(name) {
    const edit = this.draft.changes[name];
    return edit ? edit.value : (fieldOf(this.saved, name)?.saved ?? null);
  }

  /**
   * @param {Record<string, unknown>} values By name. The saved value is no edit.
   * @param {unknown} [gesture] Edits in a row that have the same one are undone together.
   */
  set(values, gesture) {
    if (!this.editable) return;
    const edits = Object.entries(values).map(([name, value]) => [name, this.#edit(name, value)]);
    this.draft.set(Object.fromEntries(edits), gesture);
  }

  /**
   * @param {string} name
   * @param {unknown} given
   * @param {Edit["invalid"]} [invalid]
   * @returns {Edit | undefined}
   */
  #edit(name, given, invalid) {
    const field = fieldOf(this.saved, name);
    if (!field) return undefined;
    const { over = field.replaces, sent } = this.draft.changes[name] ?? {};
    const value = invalid ? field.saved : field.stored(given);
    if (!invalid && !sent && same(value, field.saved)) return undefined;
    return { value, over, label: field.label, invalid, sent };
  }

  /**
   * What a box holds, and what that was read as. With a `fault`, nothing can be saved.
   * @param {string} name
   * @param {string} text
   * @param {{ value?: unknown, fault?: string }} read
   */
  type(name, text, { value, fault }) {
    this.#typing = { name, text };
    this.draft.set({ [name]: this.#edit(name, value, fault ? { text, fault } : undefined) }, name);
  }

  /**
   * What a box shows: the text as it is typed, and afterwards the value that it was read as.
   * @param {string} name
   */
  box(name) {
    const typed = this.#typing?.name === name ? this.#typing.text : undefined;
    const { invalid } = this.draft.changes[name] ?? {};
    return { text: invalid?.text ?? typed ?? String(this.get(name) ?? ""), fault: invalid?.fault };
  }

  endTyping() {
    this.#typing = undefined;
  }

  /** @param {unknown} gesture */
  cancel(gesture) {
    this.draft.cancel(gesture);
  }

  get canUndo() {
    return this.draft.canUndo;
  }

  get canRedo() {
    return this.draft.canRedo;
  }

  undo() {
    this.endTyping();
    this.draft.undo();
  }

  redo() {
    this.endTyping();
    this.draft.redo();
  }

  /** @param {string[]} [names] All if none are given. Undo brings them back. */
  discard(names = Object.keys(this.draft.changes)) {
    this.endTyping();
    this.draft.set(Object.fromEntries(names.map((name) => [name, undefined])));
  }

  /**
   * A person has seen the other value, and wants their own edit in its place.
   * @param {string} name
   * @param {unknown} over
   */
  prefer(name, over) {
    this.draft.amend((each, edit) => (each === name ? { ...edit, over } : edit));
  }

  /** Saves the edits on the revision that is shown. It is refused if the case has moved on. */
  async send() {
    const [base, edits, sent] = [this.view, this.request, this.draft.changes];
    const { id: case_id, revision: base_revision } = base.case;
    this.draft.amend((name, edit) =>
      sent[name] ? { ...edit, sent: [...(edit.sent ?? []), sent[name].value] } : edit,
    );
    await this.#sending(async () => {
      const request = { case_id, base_revision, edits };
      const answer = await call("POST /v1/cases/{case_id}:edit", request).catch((error) => {
        if (hasCode(error, ...REFUSALS)) this.#forgetLastSending(Object.keys(sent));
        throw error;
      });
      const view = completed(answer, base);
      this.#own.add(view.case.revision);
      this.draft.amend((name, edit) =>
        same(edit.value, sent[name]?.value) && !edit.invalid ? undefined : edit,
      );
      this.#adopt(view);
      if (!this.dirty) this.draft.clear(this.#wayBack(base, Object.keys(sent)));
    });
  }

  /** @param {string[]} names */
  #forgetLastSending(names) {
    this.draft.amend((name, edit) => {
      if (!names.includes(name)) return edit;
      const earlier = edit.sent?.slice(0, -1);
      return { ...edit, sent: earlier?.length ? earlier : undefined };
    });
  }

  /**
   * Approves the saved revision. It is refused unless that says exactly what was seen.
   * @param {string} seen_digest
   */
  approve(seen_digest) {
    const { view } = this;
    const request = { case_id: view.case.id, base_revision: view.case.revision, seen_digest };
    return this.#sending(async () => {
      const approved = await call("POST /v1/cases/{case_id}:approve", request);
      this.acknowledged = approved.revision;
      const { revision, change, approval } = approved;
      this.#adopt({ ...view, case: { ...view.case, revision, change, approval } });
    });
  }

  /** @param {() => Promise<void>} job */
  async #sending(job) {
    this.isSending = true;
    update();
    try {
      await this.#inTurn(job);
    } finally {
      this.isSending = false;
    }
  }

  /**
   * The edits that would undo a save.
   * @param {CaseView} before
   * @param {string[]} names
   */
  #wayBack(before, names) {
    const choices = names.map((name) => name.replace(/\/scale$/, "/use_scale"));
    const edits = [...names, ...choices].map((name) => [
      name,
      this.#edit(name, fieldOf(before.case, name)?.saved),
    ]);
    return Object.fromEntries(edits.filter(([, edit]) => edit));
  }

  /**
   * Takes in the latest revision.
   * @param {number} [own] One that this tab has just made by another request.
   */
  refresh(own) {
    if (own) this.#own.add(own);
    return this.#inTurn(async () => {
      this.#adopt(await call("GET /v1/cases/{case_id}/view", { case_id: this.saved.id }));
    });
  }

  /** Refreshes if there is a newer revision. */
  async check() {
    try {
      const request = { case_id: this.saved.id };
      const latest = await call("GET /v1/cases/{case_id}/latest", request, { attempts: 1 });
      await this.#turn;
      if (latest.revision > this.saved.revision) await this.refresh();
      this.link = "live";
    } catch (error) {
      if (hasCode(error, "NOT_FOUND")) this.link = "deleted";
      else if (isPassing(error)) this.link = "unreachable";
      else throw error;
    }
  }

  /**
   * One at a time, so that a save's own revision is never taken for someone else's.
   * @param {() => Promise<void>} job
   */
  #inTurn(job) {
    const done = this.#turn.then(job);
    this.#turn = done.catch(() => {});
    return done;
  }

  /** @param {CaseView} view */
  #adopt(view) {
    const [before, { revision, change }] = [this.saved.revision, view.case];
    if (revision < before) return; // the first answer to a save that was sent again
    const wasSent = this.edits.some(({ sent }) => sent);
    if (wasSent && revision === before + 1 && change.author_id === state.caller?.id) {
      this.#own.add(revision);
    }
    this.view = view;
    this.link = "live";
    if (!this.draft.changes[this.#typing?.name ?? ""]) this.endTyping();
    this.#rebase();
  }

  /** An edit that is now saved ends. One made after a save of this tab's is over what that saved. */
  #rebase() {
    this.draft.amend((name, { sent, ...edit }) => {
      const field = fieldOf(this.saved, name);
      if (!field) return edit;
      if (!edit.invalid && same(edit.value, field.saved)) return undefined;
      const isOurs = sent?.some((value) => same(value, field.saved));
      if (isOurs) return { ...edit, over: field.replaces };
      return same(edit.over, field.replaces) ? { ...edit, sent } : edit;
    });
  }
}
