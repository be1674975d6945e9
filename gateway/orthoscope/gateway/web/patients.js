// @ts-nocheck
// biome-ignore-all lint: not ported yet
// The list of patients.
import { get, may } from "./old-api.js";
import { badges } from "./cases.js";
import { button, h, latest, put, table } from "./dom.js";
import { partsOf, patientLink } from "./identity.js";
import { newPatient } from "./patient-dialogs.js";
import { takeAnyonesFiles } from "./uploads.js";
import { moment } from "./words.js";

function row({ record, case_count, to_review_count, latest_case }) {
  const { ID, "birth date": born } = partsOf(record.identity);
  return [
    patientLink(record, latest_case?.reference),
    ID,
    born,
    [
      `${case_count} `,
      to_review_count > 0 && h("span", { class: "badge warn" }, `${to_review_count} to review`),
    ],
    latest_case &&
      h(
        "div",
        { class: "row" },
        h("a", { href: `#/cases/${latest_case.id}` }, moment(latest_case.create_time)),
        badges(latest_case),
      ),
  ];
}

export async function patientsPage() {
  const list = h("div");
  const search = h("input", {
    type: "search",
    placeholder: "Search by name or ID",
    "aria-label": "Search",
    maxlength: 200,
    oninput: () => refresh(),
  });

  async function load(shown = [], page_token = "") {
    const page = await get("patients", { search: search.value, page_token });
    const patients = [...shown, ...page.patients];
    put(
      list,
      patients.length
        ? table(["Patient", "ID", "Born", "Cases", "Latest case"], patients.map(row), {
            class: "roomy patients",
          })
        : h("p", { class: "note" }, "No patient is found."),
      page.next_page_token && button("Show more", () => load(patients, page.next_page_token)),
    );
  }
  const refresh = latest(load);
  await load();

  async function add() {
    const record = await newPatient();
    if (record) location.hash = `#/patients/${record.id}`;
  }
  const heading = h(
    "div",
    { class: "row" },
    h("h1", { class: "grow" }, "Patients"),
    h("a", { href: "#/review" }, "Cases to review"),
    search,
    may("write") && button("New patient…", add),
  );
  const element = h("div", { class: "sheet" }, heading, list);
  if (may("write")) takeAnyonesFiles(element, refresh);
  return { element };
}
