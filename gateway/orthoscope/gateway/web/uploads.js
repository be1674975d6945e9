// @ts-nocheck
// biome-ignore-all lint: not ported yet
// A drop of files on a list, a patient or a case, and the summary of what became of them.
import { ask, chooseFiles, h, table, takeDrops, toast } from "./dom.js";
import { Filing } from "./filing.js";
import { nameOf } from "./identity.js";
import { sortUnknown } from "./sorting.js";
import { counted } from "./words.js";

function outcomeOf({ filed, error }) {
  if (error) return [h("span", { class: "bad" }, "Not added. "), error.message];
  const link = h(
    "a",
    { href: `#/cases/${filed.case.id}`, onclick: ({ target }) => target.closest("dialog").close() },
    nameOf(filed.case.record, filed.case.reference),
  );
  return [
    filed.already_held ? "Already held by " : `${filed.is_film ? "Film" : "Photo"} of `,
    link,
  ];
}

/** A line if all went to one case, and otherwise a table with the refused files first. */
function summarise({ files, filed, outcomes, patients }) {
  const added = filed.filter(({ already_held }) => !already_held);
  const [held, refused] = [filed.length - added.length, files.length - filed.length];
  const films = added.filter(({ is_film }) => is_film).length;
  const what = [
    films && counted(films, "film"),
    added.length > films && counted(added.length - films, "photo"),
  ]
    .filter((words) => words)
    .join(" and ");
  const whose =
    patients.length === 1
      ? nameOf(patients[0].record, patients[0].reference)
      : counted(patients.length, "patient");
  const words = [
    what && `Added ${what} for ${whose}.`,
    held && `${counted(held, "file")} ${held > 1 ? "were" : "was"} there already.`,
    refused && `${counted(refused, "file")} ${refused > 1 ? "were" : "was"} not added.`,
  ]
    .filter((sentence) => sentence)
    .join(" ");
  if (!refused && casesOf(filed).length === 1) return toast(words);
  const rows = [...outcomes]
    .toSorted(([, a], [, b]) => Boolean(b.error) - Boolean(a.error))
    .map(([file, outcome]) => [file.name, outcomeOf(outcome)]);
  const list = h("div", { class: "scrolling", tabindex: 0 }, table(["File", "Outcome"], rows));
  ask("What became of the files", [h("p", {}, words), list], ["Close"]);
}

const casesOf = (filed) => [...new Set(filed.map((each) => each.case.id))];

export async function addToCase(files, caseId, record, added) {
  const filing = new Filing(files, added);
  for (const file of files) await filing.intoCase(file, caseId, record);
  if (files.length) summarise(filing);
}

export async function addToPatient(files, record) {
  const filing = new Filing(files);
  for (const file of files) await filing.underPatient(file, record);
  if (files.length) summarise(filing);
}

/** Gives the ids of the cases that the files are in. */
async function sortByPatient(files) {
  const filing = new Filing(files);
  for (const file of files) await filing.byHeader(file);
  const unknown = files.filter(
    (file) => filing.outcomes.get(file).error?.code === "PATIENT_UNKNOWN",
  );
  if (unknown.length) await sortUnknown(filing, unknown);
  if (files.length) summarise(filing);
  return casesOf(filing.filed);
}

/** Lets a list's page take files. It opens their case if there is just one, and else calls `refresh`. */
export function takeAnyonesFiles(page, refresh) {
  async function take(files) {
    zone.classList.add("busy");
    const cases = await sortByPatient(files).finally(() => zone.classList.remove("busy"));
    if (!page.isConnected) return;
    if (cases.length === 1) location.hash = `#/cases/${cases[0]}`;
    else await refresh();
  }
  const about = h(
    "p",
    { class: "note" },
    "DICOM, JPEG, JPEG 2000, PNG, TIFF, BMP, WebP or HEIC. DICOM headers sort them by patient.",
  );
  const zone = h(
    "div",
    { class: "zone" },
    h("p", {}, "Drop lateral cephalograms and photos here"),
    chooseFiles("Choose files", take, { class: "main" }),
    about,
  );
  page.prepend(zone);
  takeDrops(page, take);
}
