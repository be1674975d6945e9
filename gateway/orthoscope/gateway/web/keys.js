// @ts-nocheck
// biome-ignore-all lint: not ported yet
// The keys that a page answers to.
import { ask, h, reporting, table } from "./dom.js";

const HELP = [
  ["N", "The next point that most needs review"],
  ["[ and ]", "The point before, and the next"],
  ["Arrows", "Nudge the point by a pixel, or by ten with Shift. With no point, pan."],
  ["Enter", "Confirm the point where it is. Place a new one at the middle of the view."],
  ["Delete", "Give the point back to the model"],
  ["Ctrl+Z, Ctrl+Y", "Undo, redo"],
  ["Ctrl+S", "Save"],
  ["+, −, 0", "Zoom in, out, and to fit. The wheel and two fingers zoom too."],
  ["I", "Invert"],
  ["Esc", "Choose nothing"],
];

export const showKeys = () =>
  ask(
    "Keys",
    table(
      ["Key", "Does"],
      HELP.map(([key, does]) => [h("kbd", {}, key), does]),
    ),
    ["Close"],
  );

/** `actions` are by key, with "^" for Ctrl. Gives the function that ends it. */
export function listenForKeys(draft, actions) {
  const all = {
    "^z": () => draft.undo(),
    "^y": () => draft.redo(),
    "^Z": () => draft.redo(),
    "?": showKeys,
    ...actions,
  };
  const listener = reporting((event) => {
    const letter =
      event.key?.length === 1 &&
      (event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase());
    const name = (event.ctrlKey || event.metaKey ? "^" : "") + (letter || event.key);
    const typing =
      event.target.closest("input:not([type=range]), textarea, select") && name !== "^s";
    const pressing = name === "Enter" && event.target.closest("button, a, summary");
    if (typing || pressing || !all[name] || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    return all[name]();
  });
  addEventListener("keydown", listener);
  return () => removeEventListener("keydown", listener);
}

/** The item `step` places on from `current`, going round. */
export function stepped(items, current, step) {
  const at = items.indexOf(current);
  return items.at(at < 0 ? Math.min(step, 0) : (at + step) % items.length);
}
