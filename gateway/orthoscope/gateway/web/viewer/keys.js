// The keys that a page answers to.

import { button, table } from "../common/controls.js";
import { ask } from "../common/dialogs.js";
import { act, html } from "../common/ui.js";

const HELP = [
  ["N", "The next point that most needs review"],
  ["O, Shift+O", "The next outline, and the one before"],
  ["[ and ]", "The point before, and the next. On an outline, its nodes."],
  ["Arrows", "Nudge the point or node by a pixel, or by ten with Shift. With none, pan."],
  ["Enter", "Confirm the point where it is. Place a new one at the middle of the view."],
  ["Delete", "Give the point or outline back to the model"],
  ["Ctrl+Z, Ctrl+Y", "Undo, redo"],
  ["Ctrl+S", "Save"],
  ["+, −, 0", "Zoom in, out, and to fit. The wheel and two fingers zoom too."],
  ["I", "Invert"],
  ["Esc", "Choose nothing. During a drag, put the point back."],
];

function showKeys() {
  const rows = HELP.map(([key, does]) => [html`<kbd>${key}</kbd>`, does]);
  return ask("Keys", () => table(["Key", "Does"], rows), ["Close"]);
}

export const keysButton = () => button("?", showKeys, { kind: "keys", name: "Keys" });

/** @param {{ canUndo: boolean, canRedo: boolean, undo: () => void, redo: () => void }} history */
export const historyButtons = (history) =>
  html`<div class="joined">
    ${button("Undo", () => history.undo(), { disabled: !history.canUndo })}
    ${button("Redo", () => history.redo(), { disabled: !history.canRedo })}
  </div>`;

/**
 * Whether a key is meant for the page, and not for a dialog, a menu or the control in focus.
 * @param {KeyboardEvent} event
 */
export function isForThePage({ key, target }) {
  if (!key || document.querySelector("dialog[open]")) return false;
  if (key === "Escape" && document.querySelector(":popover-open")) return false;
  if (!(target instanceof Element)) return true;
  if (key === "Enter" && target.closest("button, a, summary")) return false;
  return !target.closest("input:not([type=range]), textarea, select");
}

/** @param {KeyboardEvent} event */
function nameOf({ key = "", shiftKey, ctrlKey, metaKey }) {
  const letter = shiftKey ? key.toUpperCase() : key.toLowerCase();
  return (ctrlKey || metaKey ? "^" : "") + (key.length === 1 ? letter : key);
}

/**
 * Gives the function that ends it.
 * @param {{ undo: () => unknown, redo: () => unknown }} history
 * @param {Record<string, () => unknown>} actions By key, with "^" for Ctrl.
 */
export function listenForKeys(history, actions) {
  /** @type {Record<string, (() => unknown) | undefined>} */
  const all = {
    "^z": () => history.undo(),
    "^y": () => history.redo(),
    "^Z": () => history.redo(),
    "?": showKeys,
    ...actions,
  };
  /** @param {KeyboardEvent} event */
  function listener(event) {
    const name = nameOf(event);
    const action = all[name];
    const isSaving = name === "^s" && !document.querySelector("dialog[open]");
    if (!action || !(isSaving || isForThePage(event))) return;
    event.preventDefault();
    act(action)();
  }
  addEventListener("keydown", listener);
  return () => removeEventListener("keydown", listener);
}

/**
 * The item `step` places on from `current`, going round.
 * @template Item
 * @param {Item[]} items
 * @param {Item} current
 * @param {number} step
 */
export function stepped(items, current, step) {
  const at = items.indexOf(current);
  return items.at(at < 0 ? Math.min(step, 0) : (at + step) % items.length);
}
