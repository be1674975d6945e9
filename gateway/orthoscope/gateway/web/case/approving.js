// Approving a case: exactly what was on the screen when the button was pressed, or nothing.

import { hasCode } from "../common/api.js";
import { ask } from "../common/dialogs.js";
import { inFull, namedInOrder, nameOf } from "../common/identity.js";
import { html, nothing, toast } from "../common/ui.js";
import { counted } from "../common/words.js";
import { MOVED_ON, refusesInvalid, sendUnlessMovedOn, settleConflicts } from "./saving.js";

/** @import { Review } from "./review.js" */

/**
 * What the signature covers, and what of that may have been overlooked.
 * @param {Review} review
 */
function covered({ shown, images, work, opened, news }) {
  const { films, photos, record, reference } = shown;
  const held = [
    films.length && counted(films.length, "film"),
    photos.length && counted(photos.length, "photo"),
  ];
  const unchecked = films.flatMap(({ analysis }) =>
    analysis.landmarks.filter((point) => point.needs_review),
  );
  const unopened = namedInOrder(images.filter(({ is_film }) => is_film)).filter(
    ({ image }) => !opened.has(image.id),
  );
  const { approval } = work.saved;
  const warnings = [
    approval && `Saving ends the approval by ${approval.approver_name}.`,
    unchecked.length &&
      `The model is unsure of ${unchecked.map(({ code }) => code).join(", ")}, and nobody has moved or confirmed them.`,
    unopened.length &&
      `You have not opened each film. Not opened: ${unopened.map(({ words }) => words).join("; ")}.`,
  ];
  const about = html`
    <p><b>${record.identity?.name ? inFull(record.identity) : nameOf(record, reference)}</b></p>
    <p>
      You approve this case as it is shown, with its ${held.filter(Boolean).join(" and ")}.
      ${work.dirty ? `Your ${counted(work.edits.length, "unsaved change")} will be saved first.` : nothing}
    </p>
    ${warnings.filter(Boolean).map((words) => html`<p class="callout">${words}</p>`)}
  `;
  return () => html`${about}${news.view()}`;
}

/** @param {Review} review */
export async function approve(review) {
  const { work, preview } = review;
  if (work.isSending || refusesInvalid(work)) return;
  if (work.conflicts.length) {
    if (await settleConflicts(review)) toast("Check the case as it now stands, and approve again.");
    return;
  }
  if (preview.stale) {
    const why = preview.error?.message ?? "Check them when they have come, and approve again.";
    return toast(`The results of your last change were not shown yet. ${why}`, "error");
  }
  const [seen, seen_digest] = [work.view, preview.view.digest];
  const misfiled = seen.images.find(({ differences }) => differences.length);
  if (misfiled) {
    toast(
      "An image's header names another patient. Move it, or say why it is this one's.",
      "error",
    );
    return work.editable ? review.overrule(misfiled.image) : undefined;
  }
  if ((await ask("Approve this case?", covered(review), ["Approve", "Cancel"])) !== "Approve")
    return;

  const isAsSeen =
    work.saved.revision === seen.case.revision && (!work.dirty || (await sendUnlessMovedOn(work)));
  if (!isAsSeen) return toast(`Nothing is approved. ${MOVED_ON}`, "error");
  try {
    await work.approve(seen_digest);
  } catch (error) {
    if (!hasCode(error, "CONFLICT")) throw error;
    await work.refresh();
    if (work.saved.approval && work.view.digest === seen_digest) return;
    toast(
      "Nothing is approved: the case is no longer as you saw it. Check it, and approve again.",
      "error",
    );
  }
}
