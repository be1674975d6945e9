// An image or a record that contradicts its patient: what differs, and a person's word against it.

import { hasCode } from "../common/api.js";
import { field, valueIn } from "../common/controls.js";
import { ask } from "../common/dialogs.js";
import { partsOf, sideBySide } from "../common/identity.js";
import { html } from "../common/ui.js";

/** @import { Column } from "../common/identity.js" */
/** @import { IdentityInput, Image } from "../openapi.js" */

const SAME = "It is the same patient";
const MAX_REASON = 500;

/**
 * Whether its header spells some part otherwise. Only the server knows whether that matters.
 * @param {Image} image
 * @param {{ identity?: IdentityInput }} record
 */
export function isSuspect(image, record) {
  const [ours, theirs] = [partsOf(record.identity), partsOf(image.header?.identity)];
  const differs = (/** @type {string} */ name) =>
    ours[name] && theirs[name] && ours[name] !== theirs[name];
  return !image.overruling && Object.keys(ours).some(differs);
}

/**
 * Gives the reason, or else the choice: one of `otherChoices`, or "".
 * @param {{ message: string, differences: string[] }} refusal
 * @param {Column[]} columns
 * @returns {Promise<{ reason?: string, choice?: string }>}
 */
export async function askWhy({ message, differences }, columns, otherChoices = ["Cancel"]) {
  let reason = "";
  const type = (/** @type {Event} */ event) => {
    reason = valueIn(event);
  };
  const view = () => html`
    <p>${message}</p>
    ${sideBySide(columns, differences)}
    ${field("Why is it the same patient?", html`<input required maxlength=${MAX_REASON} pattern=".*\\S.*" @input=${type} />`)}
    <p class="note">The reason is kept on the record, with your name.</p>
  `;
  const choice = await ask("Is this another patient?", view, [SAME, ...otherChoices]);
  return choice === SAME ? { reason } : { choice };
}

/**
 * Calls `change` with no reason and, if that is refused, with the person's. Null if they give none.
 * @template Result
 * @param {(reason: string) => Promise<Result>} change
 * @param {Column[]} columns
 */
export async function overruling(change, columns) {
  try {
    return await change("");
  } catch (error) {
    if (!hasCode(error, "ANOTHER_PATIENT")) throw error;
    const { reason } = await askWhy(error, columns);
    return reason ? change(reason) : null;
  }
}

/**
 * @param {{ identity?: IdentityInput }} record
 * @param {{ header?: { identity?: IdentityInput } }} image
 * @returns {Column[]}
 */
export const againstHeader = (record, image) => [
  ["The patient", record.identity],
  ["The image's header", image.header?.identity],
];
