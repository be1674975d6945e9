// @ts-nocheck
// biome-ignore-all lint: not ported yet
// Opening, editing, merging and deleting a patient's record. Each gives null if nothing was done.
import { call, post, session } from "./old-api.js";
import { ask, field, h, select } from "./dom.js";
import { askAndDo, dateInput } from "./old-forms.js";
import { nameOf, particulars, SEXES, sideBySide } from "./identity.js";
import { isSuspect, overruling } from "./overruling.js";
import { patientPicker } from "./patient-picker.js";
import { capitalised, counted } from "./words.js";

function recordForm({ identity = {}, population = "" }) {
  const text = (name, maxlength) => h("input", { value: identity[name], maxlength });
  const controls = {
    name: text("name", 200),
    patient_id: text("patient_id", 64),
    issuer: text("issuer", 64),
    birth_date: dateInput({ value: identity.birth_date }),
    sex: select(SEXES, identity.sex, () => {}),
  };
  const populations = new Set([
    "",
    population,
    ...session.catalogue.norm_sets.map((set) => set.population),
  ]);
  const norms = select(
    [...populations].map((name) => [name, capitalised(name) || "General norms"]),
    population,
    () => {},
  );
  const element = [
    field("Name", controls.name),
    h(
      "div",
      { class: "pair" },
      field("ID", controls.patient_id),
      field("Who issued the ID", controls.issuer),
      field("Birth date", controls.birth_date),
      field("Sex", controls.sex),
    ),
    field("Population", norms),
  ];
  const value = () => ({
    identity: Object.fromEntries(
      Object.entries(controls).map(([name, control]) => [name, control.value.trim()]),
    ),
    population: norms.value,
  });
  return { element, value };
}

export function newPatient() {
  const form = recordForm({});
  return askAndDo("New patient", form.element, "Add", () => post("patients", form.value()));
}

export function editPatient({ record, images }) {
  const form = recordForm(record);
  const before = JSON.stringify(form.value().identity);
  const about = h(
    "p",
    { class: "note" },
    "Ages and norms follow in each case. An approved case keeps its values.",
  );
  return askAndDo("Edit the patient", [form.element, about], "Save", () => {
    const edited = form.value();
    const header = images.find(({ image }) => isSuspect(image, edited))?.image.header.identity;
    // Sent unchanged, what only a header gave would become a person's word, and outlast its image.
    const identity = JSON.stringify(edited.identity) === before ? undefined : edited.identity;
    const body = { base_revision: record.revision, identity, population: edited.population };
    const save = (overrule_reason) =>
      call("PATCH", `patients/${record.id}`, { body: { ...body, overrule_reason } });
    return overruling(save, [
      ["As you typed it", edited.identity],
      ["An image's header", header ?? record.identity],
    ]);
  });
}

export async function mergeInto({ record, cases }) {
  const name = nameOf(record, cases[0]?.reference);
  const picker = patientPicker({ except: record.id });
  if (
    (await ask(`Merge another record into ${name}`, picker.element, ["Go on", "Cancel"])) !==
    "Go on"
  )
    return null;
  const other = picker.value();
  const columns = [
    ["This record", record.identity],
    ["The other", other.record.identity],
  ];
  const warning = h(
    "p",
    {},
    `The record of ${nameOf(other.record, other.reference)} ends, and what it holds (${other.cases}) goes to ${name}. This cannot be undone.`,
  );
  if (
    (await ask("Merge these records?", [warning, sideBySide(columns, [])], ["Merge", "Cancel"])) !==
    "Merge"
  )
    return null;
  return overruling(
    (overrule_reason) =>
      post(`patients/${record.id}:merge`, { other_record_id: other.record.id, overrule_reason }),
    columns,
  );
}

export async function deletePatient({ record, cases, images }) {
  const films = images.filter(({ is_film }) => is_film).length;
  const approved = cases.filter(({ approval }) => approval).length;
  const held = `${counted(cases.length, "case")}${approved ? ` (${approved} approved)` : ""}, ${counted(films, "film")} and ${counted(images.length - films, "photo")}`;
  const content = [
    h("p", { class: "note" }, particulars(record.identity)),
    h(
      "p",
      {},
      `This erases the record with ${held}, every revision, and any exercise made from them with the students' work. Results that were sent to an EHR or a PACS are withdrawn where it allows that.`,
    ),
    h("p", {}, "This cannot be undone."),
  ];
  if (
    (await ask(`Delete ${nameOf(record, cases[0]?.reference)}?`, content, [
      "Keep the patient",
      "Delete",
    ])) !== "Delete"
  )
    return null;
  return call("DELETE", `patients/${record.id}`);
}
