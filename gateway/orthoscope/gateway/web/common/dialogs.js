// Questions, each in a modal dialog.

import { hasCode } from "./api.js";
import { html, mount, nothing, update } from "./ui.js";

let opened = 0;

/**
 * Gives the label of the button that was chosen, or "" for none. The first is the main one.
 * @param {string} title
 * @param {() => unknown} view
 * @param {string[]} labels
 * @param {(event: SubmitEvent, dialog: HTMLDialogElement) => void} [onSubmit]
 * @returns {Promise<string>}
 */
export function ask(title, view, labels, onSubmit) {
  const dialog = document.createElement("dialog");
  const id = `asking-${++opened}`;
  dialog.setAttribute("aria-labelledby", id);
  const choices = labels.map(
    (label, i) =>
      html`<button value=${label} class=${i ? nothing : "main"} ?formnovalidate=${i > 0}>
        ${label}
      </button>`,
  );
  const submit = (/** @type {SubmitEvent} */ event) => onSubmit?.(event, dialog);
  const unmount = mount(
    dialog,
    () =>
      html`<form method="dialog" @submit=${submit}>
        <h2 id=${id}>${title}</h2>
        ${view()}
        <div class="row end">${choices}</div>
      </form>`,
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      unmount();
      dialog.remove();
      resolve(dialog.returnValue);
    });
  });
}

/**
 * Asks, then gives what `change` gives, or null if it is cancelled. A refused value is shown in
 * the dialog, which stays open with all that was typed.
 * @template Result
 * @param {string} title
 * @param {() => unknown} view
 * @param {string} label
 * @param {(fields: Record<string, string>) => Result | Promise<Result>} change It gets each
 *   control that has a `name`.
 * @returns {Promise<Result | null>}
 */
export async function askAndDo(title, view, label, change) {
  let fault = "";
  /** @type {Promise<Result> | null} */
  let outcome = null;

  /** @type {Parameters<typeof ask>[3]} */
  const submit = async (event, dialog) => {
    if (event.submitter?.getAttribute("value") !== label) return;
    event.preventDefault();
    if (outcome) return;
    const entries = [...new FormData(/** @type {HTMLFormElement} */ (event.target))];
    const fields = Object.fromEntries(entries.map(([name, value]) => [name, String(value)]));
    outcome = Promise.resolve(fields).then(change);
    try {
      await outcome;
    } catch (error) {
      if (dialog.open && hasCode(error, "INVALID_ARGUMENT", "UNAVAILABLE")) {
        [fault, outcome] = [error.message, null];
        return update();
      }
    }
    dialog.close();
  };
  const content = () =>
    html`${view()}
      <div role="alert">${fault ? html`<p class="callout">${fault}</p>` : nothing}</div>`;
  await ask(title, content, [label, "Cancel"], submit);
  return outcome;
}
