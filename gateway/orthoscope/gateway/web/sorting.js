// @ts-nocheck
// biome-ignore-all lint: not ported yet
// Whose the files are that do not say so themselves.
import { may, post } from "./old-api.js";
import { ask, h } from "./dom.js";
import { patientOf } from "./filing.js";
import { choice } from "./old-forms.js";
import { patientPicker } from "./patient-picker.js";
import { counted } from "./words.js";

const MAX_VISIT_PHOTOS = 8; // a whole series; more may be several patients'
const NOT_SAID = "Nobody said whose it is.";

/** The film, if the files are one film with a visit's photos. */
async function onlyFilm(files) {
  if (files.length === 1) return files[0];
  if (files.length > 1 + MAX_VISIT_PHOTOS || !may("analyze")) return null;
  const others = [];
  for (const file of files) {
    const { view } = await post("photos:assess", file).catch(() => ({}));
    if (!/BITE|OCCLUSAL/.test(view)) others.push(file);
    if (others.length > 1) return null;
  }
  return others[0];
}

async function asOneVisit(filing, film, files) {
  let opened;
  for (const file of new Set([film, ...files])) {
    if (opened) await filing.intoCase(file, opened.id, opened.record);
    else opened = (await filing.underNewPatient(file))?.case;
  }
}

/** `patient` is a picker's value. A new one is opened with the first file that is accepted. */
async function asOnePatient(filing, files, patient) {
  for (const file of files) {
    const filed = await (patient.record
      ? filing.underPatient(file, patient.record)
      : filing.underNewPatient(file, patient.identity));
    if (filed) patient = patientOf(filed.case);
  }
}

async function oneByOne(filing, files) {
  for (const [i, file] of files.entries()) {
    const picker = patientPicker({ suggested: filing.patients.slice(-5), offersNew: true });
    const url = /^image\/(jpeg|png|webp|bmp)$/.test(file.type) && URL.createObjectURL(file);
    const content = [
      url && h("img", { class: "glimpse", src: url, alt: file.name }),
      picker.element,
    ];
    const answer = await ask(`Whose is ${file.name}? (${i + 1} of ${files.length})`, content, [
      "Add it",
      "Leave it out",
      "Stop",
    ]);
    if (url) URL.revokeObjectURL(url);
    if (answer === "Add it") await asOnePatient(filing, [file], picker.value());
    else if (answer !== "Leave it out") return;
  }
}

/** No answer is chosen beforehand, so that a hasty Enter cannot make many patients one. */
async function askWhose(filing, files) {
  const picker = patientPicker({ suggested: filing.patients.slice(-5), offersNew: true });
  const how = choice("Whose they are", [
    { value: "one", words: "They are all one patient's", more: picker.element },
    {
      value: "each",
      words: "Each is a different patient's",
      note: "Each gets a new record, under the file's name.",
    },
    { value: "ask", words: "I will say for each file" },
  ]);
  const content = [
    h("p", {}, "Their headers hold no patient ID."),
    h("p", { class: "note file-names", tabindex: 0 }, files.map(({ name }) => name).join(", ")),
    how.element,
  ];
  if (
    (await ask(`Whose are these ${counted(files.length, "file")}?`, content, [
      "Go on",
      "Leave them out",
    ])) !== "Go on"
  )
    return;
  if (how.value() === "one") return asOnePatient(filing, files, picker.value());
  if (how.value() === "ask") return oneByOne(filing, files);
  for (const file of files) await filing.underNewPatient(file);
}

export async function sortUnknown(filing, files) {
  for (const file of files) filing.leaveOut(file, NOT_SAID);
  const film = !filing.filed.length && (await onlyFilm(files));
  if (film) await asOneVisit(filing, film, files);
  else if (files.length === 1) await oneByOne(filing, files);
  else await askWhose(filing, files);
}
