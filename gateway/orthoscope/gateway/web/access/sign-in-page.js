// The page that asks for a key.

import { ApiError } from "../common/api.js";
import { button, field } from "../common/controls.js";
import { anyUnsaved } from "../common/drafts.js";
import { act, html, nothing } from "../common/ui.js";
import { keyAdvice } from "./key-advice.js";
import { tabOwner } from "./tab-owner.js";

/** @import { Page } from "../common/state.js" */

/**
 * @param {(key: string) => Promise<void>} enter
 * @param {object} why
 * @param {string} [why.fault] Why the last try failed.
 * @param {{ name: string, goOn: () => unknown }} [why.other] Someone who is signed in already,
 *   and would discard the owner's unsaved work by using this tab.
 * @returns {Page}
 */
export function signInPage(enter, { fault = "", other }) {
  const advice = keyAdvice(
    "Paste a key, or the link that the server printed at its first start. To make a key, run:",
  );

  /** @param {SubmitEvent} event */
  async function submit(event) {
    event.preventDefault();
    const typed = String(new FormData(/** @type {HTMLFormElement} */ (event.target)).get("key"));
    try {
      await enter(typed.replace(/.*#key=/, "").trim());
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      fault = error.message;
    }
  }

  function earlier() {
    const owner = tabOwner();
    if (!owner) return nothing;
    if (!anyUnsaved()) return html`<p>Your sign-in has ended, as it does after a break.</p>`;
    return html`<div class="callout stacked">
      <p>
        The sign-in of ${owner.name} has ended, and this tab keeps their unsaved work. The same key
        brings it back. Any other key discards it.
      </p>
      ${other ? button(`Discard it, and go on as ${other.name}`, other.goOn) : nothing}
    </div>`;
  }

  // A header cannot carry any other letters.
  const key = html`<input
    name="key"
    type="password"
    autocomplete="off"
    pattern="[ -~]*"
    required
  />`;
  return {
    view: () =>
      html`<form class="sheet narrow" @submit=${act(submit)}>
        <h1>Sign in</h1>
        ${earlier()} ${field("Key", key)}
        <div role="alert">${fault ? html`<p class="bad">${fault}</p>` : nothing}</div>
        <button class="main">Sign in</button>
        ${advice()}
      </form>`,
  };
}
