// How a case stands, in a word.

import { isUnsaved } from "./drafts.js";
import { html, nothing } from "./ui.js";

/** @import { Case, CaseSummary } from "../openapi.js" */

/** @param {Case | CaseSummary} held */
function toneAndWords({ approval, status }) {
  if (approval) return ["good", "Approved"];
  if (status === "CASE_STATUS_EMPTY") return ["", "Empty"];
  return status === "CASE_STATUS_INCOMPLETE" ? ["bad", "Incomplete"] : ["warn", "To review"];
}

/** @param {Case | CaseSummary} held */
export function badge(held) {
  const [tone, words] = toneAndWords(held);
  return html`<span class="badge ${tone}">${words}</span>`;
}

export const UNSAVED = html`<span class="badge bad">Unsaved changes</span>`;

/** @param {string} name A draft's. */
export const unsavedBadge = (name) => (isUnsaved(name) ? UNSAVED : nothing);

/** @param {CaseSummary} held */
export const badges = (held) => html`${badge(held)} ${unsavedBadge(held.id)}`;
