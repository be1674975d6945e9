// @ts-nocheck
// biome-ignore-all lint: not ported yet
// Unsaved work, with undo. It lives in this tab's storage, so it outlasts a reload or another page.
import { session } from "./old-api.js";

const PREFIX = "draft:";
const keyOf = (name) => `${PREFIX}${session.caller.id}:${name}`;

export const isUnsaved = (name) => keyOf(name) in sessionStorage;
export const anyUnsaved = () => Object.keys(sessionStorage).some((key) => key.startsWith(PREFIX));

/** `changes` maps a name to its new value, and holds only what differs from what is saved. */
export class Draft {
  #key;
  #past = [];
  #future = [];
  #gesture = null;

  /** `base` is what the changes were made on. A restored draft keeps its own. */
  constructor(name, base, onchange) {
    this.#key = keyOf(name);
    Object.assign(
      this,
      { base, changes: {}, onchange },
      JSON.parse(sessionStorage.getItem(this.#key)),
    );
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

  /** A value of undefined takes a change back. Changes of one `gesture` are undone together. */
  set(changes, gesture = null) {
    if (gesture === null || gesture !== this.#gesture) this.#past.push(this.changes);
    this.#future = [];
    this.#become(JSON.parse(JSON.stringify({ ...this.changes, ...changes })), gesture);
  }

  undo() {
    if (!this.canUndo) return;
    this.#future.push(this.changes);
    this.#become(this.#past.pop());
  }

  redo() {
    if (!this.canRedo) return;
    this.#past.push(this.changes);
    this.#become(this.#future.pop());
  }

  /** Forgets the changes that `base` now holds. One made again meanwhile stays. */
  saved(base, sent = this.changes) {
    const differs = ([name, value]) => JSON.stringify(sent[name]) !== JSON.stringify(value);
    [this.base, this.#past, this.#future] = [base, [], []];
    this.#become(Object.fromEntries(Object.entries(this.changes).filter(differs)));
  }

  #become(changes, gesture = null) {
    [this.changes, this.#gesture] = [changes, gesture];
    if (this.dirty) sessionStorage.setItem(this.#key, JSON.stringify({ base: this.base, changes }));
    else sessionStorage.removeItem(this.#key);
    this.onchange();
  }
}
