// A drop of files on a list, a patient or a case, and the summary of what became of them.

import { chooseFiles, drops, table } from "../common/controls.js";
import { ask } from "../common/dialogs.js";
import { nameOf } from "../common/identity.js";
import { whyNot } from "../common/rights.js";
import { may, state } from "../common/state.js";
import { html, nothing, toast } from "../common/ui.js";
import { counted } from "../common/words.js";
import { Filing } from "./filing.js";
import { sortWaiting } from "./sorting.js";

/** @import { Outcome } from "./filing.js" */
/** @import { Case, FiledImage, PatientRecord } from "../openapi.js" */

/** @param {Case} held */
const whose = ({ record, reference }) => nameOf(record, reference);

/** @param {Outcome} outcome */
function outcomeView({ filed, why }) {
  if (!filed) return html`<span class="bad">Not added.</span> ${why}`;
  const close = (/** @type {Event} */ { target }) =>
    /** @type {Element} */ (target).closest("dialog")?.close();
  const what = filed.already_held ? "Already held by" : `${filed.is_film ? "Film" : "Photo"} of`;
  return html`${what} <a href="#/cases/${filed.case.id}" @click=${close}>${whose(filed.case)}</a>`;
}

/** @param {Filing} filing */
function inWords({ files, filed }) {
  const added = filed.filter(({ already_held }) => !already_held);
  const films = added.filter(({ is_film }) => is_film).length;
  const photos = added.length - films;
  const what = [films && counted(films, "film"), photos && counted(photos, "photo")];
  const patients = new Map(added.map((each) => [each.case.record.id, whose(each.case)]));
  const whom = patients.size === 1 ? [...patients.values()] : counted(patients.size, "patient");
  /** @type {(count: number, how: string) => string | 0} */
  const were = (count, how) =>
    count && `${counted(count, "file")} ${count > 1 ? "were" : "was"} ${how}.`;
  return [
    added.length && `Added ${what.filter(Boolean).join(" and ")} for ${whom}.`,
    were(filed.length - added.length, "there already"),
    were(files.length - filed.length, "not added"),
  ]
    .filter(Boolean)
    .join(" ");
}

/**
 * A line if all are in one case, and otherwise a table with the refused files first.
 * @param {Filing} filing
 * @param {(held: Case) => boolean} isAsMeant Not so for a file that another case held already.
 */
function summarise(filing, isAsMeant) {
  const { files, filed, outcomes } = filing;
  const isPlain = filed.length === files.length && filed.every((each) => isAsMeant(each.case));
  if (isPlain && casesOf(filed).length === 1) return toast(inWords(filing));
  const rows = [...outcomes]
    .toSorted(([, a], [, b]) => Number(!b.filed) - Number(!a.filed))
    .map(([file, outcome]) => [file.name, outcomeView(outcome)]);
  const view = () =>
    html`<p>${inWords(filing)}</p>
      <div class="scrolling" tabindex="0">${table(["File", "Outcome"], rows)}</div>`;
  ask("What became of the files", view, ["Close"]);
}

/** @param {FiledImage[]} filed */
const casesOf = (filed) => [...new Set(filed.map((each) => each.case.id))];

/**
 * Gives the ids of the cases that the files are in.
 * @param {File[]} files
 * @param {(filing: Filing) => Promise<void>} fileAll
 * @param {(held: Case) => boolean} isAsMeant
 */
async function add(files, fileAll, isAsMeant) {
  if (!may("write")) toast(whyNot("write"), "error");
  if (!may("write") || !files.length) return [];
  const filing = new Filing(files);
  try {
    await fileAll(filing);
  } finally {
    await filing.end();
  }
  summarise(filing, isAsMeant);
  return casesOf(filing.filed);
}

/**
 * @param {File[]} files
 * @param {string} caseId
 * @param {PatientRecord} record
 * @param {(filed: FiledImage) => unknown} [added] Called with each that is now in the case.
 */
export async function addToCase(files, caseId, record, added) {
  /** @param {Filing} filing */
  async function fileAll(filing) {
    for (const file of files) {
      const filed = await filing.intoCase(file, caseId, record);
      if (filed?.case.id === caseId) await added?.(filed);
    }
  }
  await add(files, fileAll, ({ id }) => id === caseId);
}

/**
 * @param {File[]} files
 * @param {PatientRecord} record
 */
export async function addToPatient(files, record) {
  /** @param {Filing} filing */
  async function fileAll(filing) {
    for (const file of files) await filing.underPatient(file, record);
  }
  await add(files, fileAll, (held) => held.record.id === record.id);
}

/** @param {Filing} filing */
async function sortByPatient(filing) {
  for (const file of filing.files) await filing.byHeader(file);
  await sortWaiting(filing);
}

/**
 * A list's page, which takes anyone's files. It opens their case if there is just one.
 * @param {unknown} content
 * @param {() => unknown} showThem Called if there are several.
 */
export function sheetForFiles(content, showThem) {
  /** @param {File[]} files */
  async function take(files) {
    const { page } = state;
    const cases = await add(files, sortByPatient, () => true);
    if (state.page !== page || !cases.length) return;
    if (cases.length === 1) location.hash = `#/cases/${cases[0]}`;
    else await showThem();
  }
  const zone = html`<div class="zone">
    <p>Drop lateral cephalograms and photos here</p>
    ${chooseFiles("Choose files", take, { kind: "main" })}
    <p class="note">
      DICOM, JPEG, JPEG 2000, PNG, TIFF, BMP, WebP or HEIC. DICOM headers sort them by patient.
    </p>
  </div>`;
  const dropped = drops(take);
  return html`<div class="sheet" @dragover=${dropped} @dragleave=${dropped} @drop=${dropped}>
    ${may("write") ? zone : nothing} ${content}
  </div>`;
}
