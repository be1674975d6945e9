// What the key may not do, in words.

import { may } from "./state.js";
import { html, nothing } from "./ui.js";

/** @type {Record<string, string>} */
const DOES = {
  read: "show patients or cases",
  write: "add or change anything",
  approve: "approve",
  analyze: "run a new analysis or comparison",
  learn: "open exercises",
  teach: "set exercises or see a class's results",
};
const all = new Intl.ListFormat("en-GB");
const any = new Intl.ListFormat("en", { type: "disjunction" });

/**
 * Empty if the key has all of these scopes.
 * @param {string[]} scopes
 */
export function whyNot(...scopes) {
  const lacking = scopes.filter((scope) => !may(scope));
  if (!lacking.length) return "";
  const what = any.format(lacking.map((scope) => DOES[scope]));
  const noun = lacking.length > 1 ? "scopes" : "scope";
  return `This key cannot ${what}: it lacks the ${noun} ${all.format(lacking)}.`;
}

/** For whoever works on cases. A student's key lacks nothing that a student needs. */
export function rightsLine() {
  const why = may("read") ? whyNot("write", "approve", "analyze") : "";
  return why ? html`<p class="note">${why}</p>` : nothing;
}
