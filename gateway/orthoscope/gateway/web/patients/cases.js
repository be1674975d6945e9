// The list of cases.

import { call } from "../common/api.js";
import { badges } from "../common/badges.js";
import { select } from "../common/controls.js";
import { nameOf } from "../common/identity.js";
import { html } from "../common/ui.js";
import { moment } from "../common/words.js";
import { sheetForFiles } from "../uploads/uploads.js";
import { listing } from "./listing.js";

/** @import { CaseSummary } from "../openapi.js" */
/** @import { Query } from "../common/routes.js" */

/** @type {Record<string, Query<"GET /v1/cases">>} */
const FILTERS = {
  "All cases": {},
  "To review": { status: "analyzed", approved: false },
  Approved: { approved: true },
  Incomplete: { status: "incomplete" },
};

/** @param {string} firstFilter */
export async function casesPage(firstFilter) {
  /**
   * By record, for the cases that have no reference.
   * @type {Map<string, string>}
   */
  const names = new Map();

  /** @param {string} record_id */
  async function learnName(record_id) {
    names.set(record_id, nameOf(await call("GET /v1/patients/{record_id}", { record_id })));
  }

  /** @param {CaseSummary} item */
  const row = (item) => [
    html`<a href="#/cases/${item.id}">${item.reference || names.get(item.record_id)}</a>`,
    badges(item),
    moment(item.update_time),
    item.approval?.approver_name,
  ];

  /** @type {Parameters<typeof listing>[1]} */
  async function loadPage(search, filter, page_token) {
    const page = await call("GET /v1/cases", { search, page_token, ...FILTERS[filter] });
    const unnamed = page.cases.filter((item) => !item.reference && !names.has(item.record_id));
    await Promise.all([...new Set(unnamed.map((item) => item.record_id))].map(learnName));
    return { rows: page.cases.map(row), next_page_token: page.next_page_token };
  }

  const list = listing(firstFilter, loadPage, firstFilter);
  const filters = Object.keys(FILTERS).map((name) => /** @type {const} */ ([name, name]));
  const content = () =>
    html`<div class="row">
        <h1 class="grow">Cases</h1>
        ${list.searchView("Search by name or number")}
        ${select(filters, list.filter(), (filter) => list.change({ filter }), { name: "Status" })}
      </div>
      ${list.view(["Case", "Status", "Changed", "Approved by"], "roomy", "No case is found.")}`;
  return { view: () => sheetForFiles(content(), list.showNewest) };
}
