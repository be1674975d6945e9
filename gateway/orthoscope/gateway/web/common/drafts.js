// Unsaved work, with undo. It lives in this tab's storage, so it outlasts a reload or another page.

import { state } from "./state.js";
import { update } from "./ui.js";

const PREFIX = "unsaved:";
/** @param {string} name */
const keyOf = (name) => `${PREFIX}${state.caller?.id}:${name}`;

/** @param {string} name */
export const isUnsaved = (name) => keyOf(name) in sessionStorage;
export const anyUnsaved = () => Object.keys(sessionStorage).some((key) => key.startsWith(PREFIX));

/**
 * Whether two values that are fit for JSON are equal.
 * @param {unknown} one
 * @param {unknown} other
 */
export const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** @template Change */
export class Draft {
  /**
   * By name. It is replaced and never altered, so it is the same object while nothing changes.
   * @type {Record<string, Change>}
   */
  changes;
  #key;
  /** @type {Record<string, Change>[]} */
  #past = [];
  /** @type {Record<string, Change>[]} */
  #future = [];
  /** @type {unknown} */
  #gesture;

  /** @param {string} name */
  constructor(name) {
    this.#key = keyOf(name);
    this.changes = JSON.parse(sessionStorage.getItem(this.#key) ?? "{}");
  }

  get dirty() {
    return Object.keys(this.changes).length > 0;
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  get canRedo() {
    return this.#future.length > 0;
  }

  /**
   * @param {Record<string, Change | undefined>} changes Undefined takes one back.
   * @param {unknown} [gesture] Changes in a row that have the same one are undone together.
   */
  set(changes, gesture) {
    const next = JSON.parse(JSON.stringify({ ...this.changes, ...changes }));
    if (same(next, this.changes)) return;
    if (gesture == null || gesture !== this.#gesture) this.#past.push(this.changes);
    this.#future = [];
    this.#become(next, gesture);
  }

  /**
   * Leaves no trace of a gesture that is still going on.
   * @param {unknown} gesture
   */
  cancel(gesture) {
    const before = gesture === this.#gesture && this.#past.pop();
    if (before) this.#become(before);
  }

  undo() {
    const before = this.#past.pop();
    if (!before) return;
    this.#future.push(this.changes);
    this.#become(before);
  }

  redo() {
    const after = this.#future.pop();
    if (!after) return;
    this.#past.push(this.changes);
    this.#become(after);
  }

  /**
   * Rewrites each change, also in what undo and redo would bring back. It is no step of its own.
   * @param {(name: string, change: Change) => Change | undefined} rewrite
   */
  amend(rewrite) {
    /** @type {(changes: Record<string, Change>) => Record<string, Change>} */
    const rewritten = (changes) => {
      const entries = Object.entries(changes).map(([name, one]) => [name, rewrite(name, one)]);
      return Object.fromEntries(entries.filter(([, one]) => one !== undefined));
    };
    this.#past = this.#past.map(rewritten);
    this.#future = this.#future.map(rewritten);
    this.#become(rewritten(this.changes), this.#gesture);
  }

  /**
   * Forgets every change and every step.
   * @param {Record<string, Change>} [undone] What one undo then gives.
   */
  clear(undone) {
    this.#past = undone ? [undone] : [];
    this.#future = [];
    this.#become({});
  }

  /**
   * @param {Record<string, Change>} changes
   * @param {unknown} [gesture]
   */
  #become(changes, gesture) {
    this.changes = changes;
    this.#gesture = gesture;
    if (this.dirty) sessionStorage.setItem(this.#key, JSON.stringify(changes));
    else sessionStorage.removeItem(this.#key);
    update();
  }
}
