// What others have done to the open case: looking for it, and naming it.

import { call } from "../common/api.js";
import { resource } from "../common/resource.js";
import { act, html, nothing } from "../common/ui.js";

/** @import { Revision } from "../openapi.js" */
/** @import { Work } from "./work.js" */

const CHECK_EVERY_MS = 3000;
const MAX_REVISIONS_NAMED = 50;

/** @param {Work} work */
export function watchForNews(work) {
  const listening = new AbortController();
  let isChecking = false;
  const check = act(async () => {
    if (isChecking || document.hidden || work.isPast || work.link === "deleted") return;
    isChecking = true;
    await work.check().finally(() => {
      isChecking = false;
    });
  });
  const timer = setInterval(check, CHECK_EVERY_MS);
  for (const event of ["focus", "online", "visibilitychange"]) {
    addEventListener(event, check, { signal: listening.signal });
  }

  const revisions = resource(async (/** @type {number[]} */ numbers) => {
    const page_size = Math.min(work.saved.revision - numbers[0] + 1, MAX_REVISIONS_NAMED);
    const page = await call("GET /v1/cases/{case_id}/revisions", {
      case_id: work.saved.id,
      page_size,
    });
    return page.revisions.filter(({ number }) => numbers.includes(number));
  });

  /** @param {Revision} revision */
  const line = ({ number, author_name, differences }) =>
    html`<li>
      <b>${author_name}</b>, revision ${number}: ${differences.map(({ text }) => text).join("; ")}
    </li>`;

  /** @param {unknown} [action] */
  function view(action) {
    const numbers = work.news;
    if (!numbers.length) return nothing;
    const { value = [], stale } = revisions(numbers);
    const named = stale ? [] : value;
    const unnamed = numbers.length - named.length;
    return html`<div class="callout stacked news">
      <span
        >This case has changed since you opened it. You now see revision
        ${work.saved.revision}.</span
      >
      <ul tabindex="0" aria-label="What changed">
        ${named.map(line)}
        ${unnamed ? html`<li>History has ${named.length ? "the rest" : "what changed"}.</li>` : nothing}
      </ul>
      ${action}
    </div>`;
  }

  function acknowledge() {
    work.acknowledged = work.saved.revision;
  }

  return {
    view,
    acknowledge,
    leave() {
      clearInterval(timer);
      listening.abort();
    },
  };
}
