// A list that is searched and read a page at a time. The tab remembers how it was left.

import { button, table, valueIn } from "../common/controls.js";
import { resource } from "../common/resource.js";
import { act, html, live, nothing } from "../common/ui.js";

/**
 * @template Row
 * @typedef {{ rows: Row[], next_page_token: string }} Rows
 */

/**
 * @param {string} name
 * @param {(search: string, filter: string, page_token: string) => Promise<Rows<unknown[]>>} loadPage
 * @param {string} [firstFilter]
 */
export function listing(name, loadPage, firstFilter = "") {
  // Not in the address, as the browser's history would then keep patients' names.
  const stored = `list:${name}`;
  /** @type {{ search: string, filter: string, pages: number }} */
  let asked = { search: "", filter: firstFilter, pages: 1 };
  Object.assign(asked, JSON.parse(sessionStorage.getItem(stored) ?? "{}"));
  let version = 0;
  /** @type {{ of: string, pages: Rows<unknown[]>[] }} */
  let loaded = { of: "", pages: [] };

  const fetched = resource(async (/** @type {typeof asked & { version: number }} */ wanted) => {
    const of = JSON.stringify([wanted.search, wanted.filter, wanted.version]);
    const pages = loaded.of === of ? loaded.pages : [];
    while (pages.length < wanted.pages && pages.at(-1)?.next_page_token !== "") {
      pages.push(await loadPage(wanted.search, wanted.filter, pages.at(-1)?.next_page_token ?? ""));
    }
    loaded = { of, pages };
    return { rows: pages.flatMap(({ rows }) => rows), hasMore: pages.at(-1)?.next_page_token };
  });

  /** @param {Partial<typeof asked>} changes */
  function change(changes) {
    asked = { ...asked, pages: 1, ...changes };
    sessionStorage.setItem(stored, JSON.stringify(asked));
  }

  return {
    filter: () => asked.filter,
    change,
    /** With no search, which might hide what was just added. */
    showNewest() {
      version++;
      change({ search: "" });
    },
    /** @param {string} placeholder */
    searchView: (placeholder) =>
      html`<input
        type="search"
        placeholder=${placeholder}
        aria-label="Search"
        maxlength="200"
        .value=${live(asked.search)}
        @input=${act((/** @type {Event} */ event) => change({ search: valueIn(event) }))}
      />`,
    /**
     * @param {string[]} headings
     * @param {string} kind The table's classes.
     * @param {string} none What it says in place of an empty table.
     */
    view(headings, kind, none) {
      const { value, error } = fetched({ ...asked, version });
      if (error) return html`<p class="callout" role="alert">${error.message}</p>`;
      if (!value?.rows.length) return html`<p class="note">${value ? none : "Loading…"}</p>`;
      const more = button("Show more", () => change({ pages: asked.pages + 1 }));
      return html`${table(headings, value.rows, kind)} ${value.hasMore ? more : nothing}`;
    },
  };
}
