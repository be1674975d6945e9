// How to make a key for this very server.

import { html, nothing, update } from "../common/ui.js";

/**
 * Gives a view, which is empty until the server has answered.
 * @param {string} lead The words before the command.
 * @param {{ tenant?: string, scope?: string }} [forWhom]
 */
export function keyAdvice(lead, { tenant = "", scope } = {}) {
  /** @type {{ command: string, remark: string } | undefined} */
  let advice;
  async function load() {
    const response = await fetch(`key-advice.json?${new URLSearchParams({ tenant })}`);
    if (response.ok) advice = await response.json();
    update();
  }
  load().catch(() => {}); // the page says by other means that the server is down
  return () =>
    advice
      ? html`<p class="note">
          ${lead}
          <code class="command">${advice.command}${scope ? ` --scope ${scope}` : ""}</code>
          ${advice.remark}
        </p>`
      : nothing;
}
