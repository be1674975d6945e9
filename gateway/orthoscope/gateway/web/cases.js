// @ts-nocheck
// biome-ignore-all lint: not ported yet
// The list of cases.
import { get, may } from "./old-api.js";
import { button, h, latest, put, select, table } from "./dom.js";
import { isUnsaved } from "./drafts.js";
import { nameOf } from "./identity.js";
import { takeAnyonesFiles } from "./uploads.js";
import { moment, standing } from "./words.js";

const FILTERS = {
  "All cases": {},
  "To review": { status: "analyzed", approved: false },
  Approved: { approved: true },
  Incomplete: { status: "incomplete" },
};

export function badge(item) {
  const [kind, words] = standing(item);
  return h("span", { class: `badge ${kind}` }, words);
}

export const badges = (item) => [
  badge(item),
  isUnsaved(item.id) && h("span", { class: "badge bad" }, "Unsaved changes"),
];

export async function casesPage(filterName) {
  const records = new Map(); // of the cases that have no reference, which go by their patient's name
  const list = h("div");
  const search = h("input", {
    type: "search",
    placeholder: "Search by name or number",
    "aria-label": "Search",
    maxlength: 200,
    oninput: () => refresh(),
  });
  const filter = select(
    Object.keys(FILTERS).map((name) => [name, name]),
    filterName,
    () => refresh(),
    { "aria-label": "Status" },
  );

  async function load(shown = [], page_token = "") {
    const page = await get("cases", { search: search.value, page_token, ...FILTERS[filter.value] });
    const cases = [...shown, ...page.cases];
    const unknown = new Set(
      page.cases
        .filter((item) => !item.reference && !records.has(item.record_id))
        .map((item) => item.record_id),
    );
    await Promise.all([...unknown].map(async (id) => records.set(id, await get(`patients/${id}`))));
    const rows = cases.map((item) => [
      h("a", { href: `#/cases/${item.id}` }, item.reference || nameOf(records.get(item.record_id))),
      badges(item),
      moment(item.update_time),
      item.approval?.approver_name,
    ]);
    put(
      list,
      rows.length
        ? table(["Case", "Status", "Changed", "Approved by"], rows, { class: "roomy" })
        : h("p", { class: "note" }, "No case is found."),
      page.next_page_token && button("Show more", () => load(cases, page.next_page_token)),
    );
  }
  const refresh = latest(load);
  await load();

  const element = h(
    "div",
    { class: "sheet" },
    h("div", { class: "row" }, h("h1", { class: "grow" }, "Cases"), search, filter),
    list,
  );
  if (may("write")) takeAnyonesFiles(element, refresh);
  return { element };
}
