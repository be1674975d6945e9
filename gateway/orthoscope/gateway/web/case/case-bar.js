// The bar above a case: whose it is, how it stands, and saving and approving it.

import { badge, UNSAVED } from "../common/badges.js";
import { button, select } from "../common/controls.js";
import { nameOf, particulars, patientLink, SEXES } from "../common/identity.js";
import { whyNot } from "../common/rights.js";
import { act, html, nothing } from "../common/ui.js";
import { approve } from "./approving.js";
import { caseMenus } from "./case-menus.js";
import { textEdit } from "./edit-fields.js";
import { filmBar } from "./film-bar.js";
import { save } from "./saving.js";

/** @import { Sex } from "../openapi.js" */
/** @import { Review } from "./review.js" */
/** @import { Work } from "./work.js" */

const MAX_REFERENCE = 200;

/**
 * The case's own word overrides the patient's record.
 * @param {Work} work
 */
function sexChoice(work) {
  const recorded = work.saved.record.identity?.sex ?? "SEX_UNSPECIFIED";
  const choices = recorded === "SEX_UNSPECIFIED" ? SEXES : SEXES.slice(1);
  const sex = /** @type {Sex | null} */ (work.get("patient/sex")) ?? recorded;
  const isRecorded = (/** @type {Sex} */ chosen) =>
    chosen === recorded && chosen !== work.saved.patient?.sex;
  const choose = (/** @type {Sex} */ chosen) =>
    work.set({ "patient/sex": isRecorded(chosen) ? null : chosen });
  return select(choices, sex, choose, { name: "Sex", disabled: !work.editable });
}

/** @param {Review} review */
function whyNotApprove({ work, shown }) {
  if (work.link === "deleted") return "The case is deleted.";
  if (shown.status === "CASE_STATUS_EMPTY") return "The case has no image.";
  if (shown.status === "CASE_STATUS_INCOMPLETE") return "Part of the analysis is missing.";
  return work.saved.approval && !work.dirty
    ? `${work.saved.approval.approver_name} has approved it.`
    : "";
}

/** @param {Review} review */
function actions(review) {
  const { work } = review;
  const { dirty, isSending } = work;
  const obstacle = whyNotApprove(review);
  return html`
    ${work.editable ? button("Save", () => save(review), { disabled: !dirty || isSending, kind: dirty ? "main" : "" }) : nothing}
    ${work.isPast || whyNot("approve") ? nothing : button("Approve", () => approve(review), { disabled: Boolean(obstacle) || isSending, title: obstacle, kind: dirty ? "" : "main" })}
    ${caseMenus(review)}
  `;
}

/** @param {Review} review */
export function caseBar(review) {
  const { work } = review;
  const { saved } = work;
  const onKey = (/** @type {KeyboardEvent} */ { key, target, isComposing }) =>
    key === "Enter" && !isComposing && target instanceof HTMLInputElement && save(review);
  return html`<div class="bar" aria-busy=${work.isSending} @keydown=${act(onKey)}>
    <h1 class="unseen">${saved.reference || nameOf(saved.record)}</h1>
    <div class="case-line">
      <div class="whose">
        ${patientLink(saved.record, saved.reference)}
        <small>${particulars(saved.record.identity)}</small>
      </div>
      ${textEdit(work, "reference", { label: "The case's reference", placeholder: "Reference", kind: "reference", maxLength: MAX_REFERENCE })}
      ${sexChoice(work)}
      <div class="row grow">
        ${work.dirty ? UNSAVED : badge(saved)}
        <span class="note revision">Revision ${saved.revision}</span>
        ${work.isPast ? html`<a href="#/cases/${saved.id}">Go to the latest</a>` : nothing}
      </div>
      <div class="row">${actions(review)}</div>
    </div>
    ${filmBar(review)}
  </div>`;
}
