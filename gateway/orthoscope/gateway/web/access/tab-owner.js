// Whose this tab's storage is. It holds their unsaved work, and outlasts their sign-in's expiry.

import { newKey } from "../common/api.js";
import { anyUnsaved } from "../common/drafts.js";

/** @import { Caller } from "../openapi.js" */

const OWNER = "owner";
const SIGNED_OUT = "signedOut";
const MARK = "unsaved:";
const MARK_MS = 1000;
const ownMark = MARK + newKey();

/** @returns {{ id: string, name: string, since: number } | null} */
export const tabOwner = () => JSON.parse(sessionStorage.getItem(OWNER) ?? "null");

export const clearTab = () => sessionStorage.clear();

/**
 * What someone else left here is erased, and so is the place where they were.
 * @param {Caller} caller
 */
export function takeTab({ id, name }) {
  const owner = tabOwner();
  if (owner && owner.id !== id) {
    clearTab();
    history.replaceState(null, "", location.pathname);
  }
  sessionStorage.setItem(OWNER, JSON.stringify({ id, name, since: Date.now() }));
}

/** Tells the owner's other tabs, also those that are asleep, to erase what they hold. */
export function noteSignOut() {
  localStorage.setItem(SIGNED_OUT, JSON.stringify({ id: tabOwner()?.id, time: Date.now() }));
  for (const mark of ownersMarks()) localStorage.removeItem(mark);
}

export function forgetSignedOut() {
  const owner = tabOwner();
  const { id, time } = JSON.parse(localStorage.getItem(SIGNED_OUT) ?? "{}");
  if (!owner || owner.id !== id || owner.since > time) return;
  clearTab();
  history.replaceState(null, "", location.pathname);
}

// One tab cannot read another's storage, so each marks that it holds unsaved work.

const ownersMarks = () =>
  Object.keys(localStorage).filter(
    (name) => name.startsWith(MARK) && localStorage.getItem(name) === tabOwner()?.id,
  );

export const isUnsavedElsewhere = () => ownersMarks().some((mark) => mark !== ownMark);

function mark() {
  const owner = tabOwner();
  if (owner && anyUnsaved()) localStorage.setItem(ownMark, owner.id);
  else localStorage.removeItem(ownMark);
}

setInterval(mark, MARK_MS);
addEventListener("blur", mark);
addEventListener("pagehide", () => localStorage.removeItem(ownMark));
