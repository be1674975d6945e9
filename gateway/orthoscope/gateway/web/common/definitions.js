// Looking things up in the server's catalogue.

import { catalogue } from "./state.js";

const CHOSEN = "analysis";

/** @param {string} wanted */
export const landmarkDefinition = (wanted) =>
  catalogue().landmarks.find(({ code }) => code === wanted) ?? { name: wanted, definition: "" };

/** @param {string} wanted */
export const outlineDefinition = (wanted) =>
  catalogue().outlines.find(({ code }) => code === wanted);

/** The one that was last chosen in this browser. */
export function chosenAnalysis() {
  const { analyses } = catalogue();
  return analyses.find(({ code }) => code === localStorage.getItem(CHOSEN)) ?? analyses[0];
}

/** @param {string} code */
export const chooseAnalysis = (code) => localStorage.setItem(CHOSEN, code);
