// Whose the files are that do not say so themselves.

import { release } from "../common/api.js";
import { choice } from "../common/choice.js";
import { ask } from "../common/dialogs.js";
import { html, nothing } from "../common/ui.js";
import { counted } from "../common/words.js";
import { patientPicker } from "../patients/patient-picker.js";

/** @import { Filing } from "./filing.js" */
/** @import { Case } from "../openapi.js" */

const MAX_VISIT_PHOTOS = 8; // a whole series; more may be several patients'
const MAX_SUGGESTED = 5;

/** @param {Filing} filing */
const pickerFor = (filing) =>
  patientPicker({ suggested: filing.patients.slice(-MAX_SUGGESTED), offersNew: true });

/**
 * The one that names the visit, if the drop is one file, or one film with a visit's photos.
 * @param {Filing} filing
 */
function firstOfOneVisit({ waiting, filed, outcomes }) {
  if (filed.length || waiting.length > 1 + MAX_VISIT_PHOTOS) return undefined;
  if (waiting.length === 1) return waiting[0];
  const films = waiting.filter((file) => !outcomes.get(file)?.waiting?.is_photo);
  return films.length === 1 ? films[0] : undefined;
}

/**
 * @param {Filing} filing
 * @param {File} first
 */
async function asOneVisit(filing, first) {
  /** @type {Case | undefined} */
  let opened;
  for (const file of new Set([first, ...filing.waiting])) {
    if (opened) await filing.intoCase(file, opened.id, opened.record);
    else opened = (await filing.underNewPatient(file))?.case;
  }
}

/**
 * A new patient is opened with the first file that is accepted.
 * @param {Filing} filing
 * @param {File[]} files
 * @param {ReturnType<typeof patientPicker>} picker
 */
async function asOnePatient(filing, files, picker) {
  let record = picker.known()?.record;
  for (const file of files) {
    const filed = await (record
      ? filing.underPatient(file, record)
      : filing.underNewPatient(file, picker.newIdentity()));
    if (filed && !filed.already_held) record = filed.case.record;
  }
}

/** @param {Filing} filing */
async function oneByOne(filing) {
  const files = filing.waiting;
  for (const [i, file] of files.entries()) {
    const picker = pickerFor(filing);
    const url = /^image\/(jpeg|png|webp|bmp)$/.test(file.type) && URL.createObjectURL(file);
    const glimpse = url ? html`<img class="glimpse" src=${url} alt=${file.name} />` : nothing;
    const answer = await ask(
      `Whose is ${file.name}? (${i + 1} of ${files.length})`,
      () => [glimpse, picker.view()],
      ["Add it", "Leave it out", "Stop"],
    );
    if (url) release(url);
    if (answer === "Add it") await asOnePatient(filing, [file], picker);
    else if (answer !== "Leave it out") return;
  }
}

/**
 * No answer is chosen beforehand, so that a hasty Enter cannot make many patients one.
 * @param {Filing} filing
 */
async function askWhose(filing) {
  const [files, picker, how] = [filing.waiting, pickerFor(filing), choice("Whose they are")];
  const view = () =>
    html`<p>Their headers hold no patient ID.</p>
      <p class="note file-names" tabindex="0">${files.map(({ name }) => name).join(", ")}</p>
      ${how.view([
        { key: "one", words: "They are all one patient's", more: picker.view() },
        {
          key: "each",
          words: "Each is a different patient's",
          note: "Each gets a new record, under the file's name.",
        },
        { key: "ask", words: "I will say for each file" },
      ])}`;
  const title = `Whose are these ${counted(files.length, "file")}?`;
  if ((await ask(title, view, ["Go on", "Leave them out"])) !== "Go on") return;
  if (how.chosen() === "one") return asOnePatient(filing, files, picker);
  if (how.chosen() === "ask") return oneByOne(filing);
  for (const file of files) await filing.underNewPatient(file);
}

/** @param {Filing} filing */
export async function sortWaiting(filing) {
  if (filing.isStopped || !filing.waiting.length) return;
  const first = firstOfOneVisit(filing);
  if (first) await asOneVisit(filing, first);
  else if (filing.waiting.length === 1) await oneByOne(filing);
  else await askWhose(filing);
}
