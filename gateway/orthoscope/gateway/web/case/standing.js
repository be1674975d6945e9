// How the open case stands: whatever keeps the screen from being its latest saved revision.

import { isPassing } from "../common/api.js";
import { button, callout } from "../common/controls.js";
import { html, nothing } from "../common/ui.js";
import { counted } from "../common/words.js";
import { labelled, settleConflicts } from "./saving.js";

/** @import { Review } from "./review.js" */

/** @param {Review} review */
function outOfDate({ work, preview: { late, error } }) {
  if (work.isPast) return "This is an earlier revision. It cannot be changed or approved.";
  if (work.link === "deleted") return "Someone has deleted this case.";
  if (late && isPassing(error)) {
    return "The values are out of date: the server cannot be reached. Your changes are kept, and the values will follow.";
  }
  if (error) return `The values are out of date, and this cannot be saved. ${error.message}`;
  if (late) return "The values are out of date. New ones are being worked out.";
  return work.link === "unreachable"
    ? "The server cannot be reached, so the case may have changed."
    : "";
}

/** @param {Review} review */
function unsaved({ work }) {
  const { approval } = work.saved;
  const ends = approval ? ` Saving ends the approval by ${approval.approver_name}.` : "";
  return html`<div class="row">
    <span class="grow ${approval ? "warn" : "note"}"
      >${counted(work.edits.length, "change")} not saved yet.${ends}</span
    >
    ${button("Discard", () => work.discard())}
  </div>`;
}

/** @param {Review} review */
export function standing(review) {
  const { work, news } = review;
  const [warning, { conflicts, invalid }] = [outOfDate(review), work];
  const both = conflicts.map((edit) => labelled(work, edit)).join("; ");
  return html`<div class="standing" role="status">
    ${warning ? callout(warning) : nothing}
    ${invalid.map((edit) => callout(`${labelled(work, edit)} cannot be saved. ${edit.invalid?.fault}`))}
    ${news.view(html`<div class="row">${button("I have seen this", news.acknowledge)}</div>`)}
    ${
      both
        ? callout(
            `You and someone else both changed: ${both}.`,
            button("Choose…", () => settleConflicts(review)),
          )
        : nothing
    }
    ${work.dirty ? unsaved(review) : nothing}
  </div>`;
}
