// The list of patients.

import { call } from "../common/api.js";
import { badges } from "../common/badges.js";
import { button } from "../common/controls.js";
import { partsOf, patientLink } from "../common/identity.js";
import { may } from "../common/state.js";
import { html, nothing } from "../common/ui.js";
import { moment } from "../common/words.js";
import { sheetForFiles } from "../uploads/uploads.js";
import { listing } from "./listing.js";
import { newPatient } from "./patient-dialogs.js";

/** @import { PatientSummary } from "../openapi.js" */

const HEADINGS = ["Patient", "ID", "Born", "Cases", "Latest case"];

/** @param {PatientSummary} patient */
function row({ record, case_count, to_review_count, latest_case: latest }) {
  const { ID, "birth date": born } = partsOf(record.identity);
  const toReview = html`<span class="badge warn">${to_review_count} to review</span>`;
  return [
    patientLink(record, latest?.reference),
    ID,
    born,
    html`${case_count} ${to_review_count ? toReview : nothing}`,
    latest
      ? html`<div class="row">
          <a href="#/cases/${latest.id}">${moment(latest.create_time)}</a>${badges(latest)}
        </div>`
      : nothing,
  ];
}

async function add() {
  const record = await newPatient();
  if (record) location.hash = `#/patients/${record.id}`;
}

export async function patientsPage() {
  const list = listing("Patients", async (search, _, page_token) => {
    const { patients, next_page_token } = await call("GET /v1/patients", { search, page_token });
    return { rows: patients.map(row), next_page_token };
  });
  const content = () =>
    html`<div class="row">
        <h1 class="grow">Patients</h1>
        <a href="#/review">Cases to review</a>
        ${list.searchView("Search by name or ID")}
        ${may("write") ? button("New patient…", add) : nothing}
      </div>
      ${list.view(HEADINGS, "roomy patients", "No patient is found.")}`;
  return { view: () => sheetForFiles(content(), list.showNewest) };
}
