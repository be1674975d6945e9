// A patient's page: who they are, and their films and photos over time, case by case.

import { call, hasCode, imagePicture } from "../common/api.js";
import { badges } from "../common/badges.js";
import { button, chooseFiles, drops } from "../common/controls.js";
import { Draft } from "../common/drafts.js";
import { inFull, nameOf, overruled, particulars, stageOf } from "../common/identity.js";
import { may } from "../common/state.js";
import { act, html, nothing, ref, repeat, toast } from "../common/ui.js";
import { capitalised, day, years } from "../common/words.js";
import { addToCase, addToPatient } from "../uploads/uploads.js";
import { confirmDeleteCase, confirmDeletePatient } from "./deleting.js";
import { caseName, editImage, moveImage, overruleImage } from "./image-dialogs.js";
import { editPatient, mergeInto } from "./patient-dialogs.js";

/** @import { CaseSummary, PatientRecord, Timeline, TimelineImage } from "../openapi.js" */

const OVERTAKEN =
  "Someone else changed this patient, and you now see their change. Check it, and try again.";

/** @param {unknown[]} parts */
const dotted = (parts) => parts.filter(Boolean).join(" · ");
/** @param {string | undefined} words */
const small = (words) => (words ? html`<small>${words}</small>` : nothing);
/** @param {unknown} controls */
const ifWriter = (controls) => (may("write") ? controls : nothing);

/** @param {PatientRecord} record */
function aliasesView({ aliases }) {
  if (!aliases.length) return nothing;
  const rows = aliases.map(
    ({ identity, overruling }) =>
      html`<li>${inFull(identity)}${small(overruling && overruled(overruling))}</li>`,
  );
  return html`<section class="aliases">
    <h2>Also known as</h2>
    <ul>
      ${rows}
    </ul>
  </section>`;
}

/**
 * By each one's first image. Empty cases come last.
 * @param {Timeline} timeline
 */
function casesInOrder({ cases, images }) {
  const byId = new Map(cases.map((held) => [held.id, held]));
  const ids = new Set([...images.map(({ case_id }) => case_id), ...[...byId.keys()].reverse()]);
  return [...ids].flatMap((id) => byId.get(id) ?? []);
}

/** A preview is large, so it is fetched only when it comes into sight. */
function thumbnails() {
  const load = act(async (/** @type {HTMLImageElement} */ img) => {
    const { case_id = "", image_id = "" } = img.dataset;
    img.src = await imagePicture(case_id, image_id);
  });
  const watcher = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      watcher.unobserve(target);
      load(/** @type {HTMLImageElement} */ (target));
    }
  });
  const watch = (/** @type {Element | undefined} */ img) => {
    if (img && !img.hasAttribute("src")) watcher.observe(img);
  };
  return {
    /** @param {TimelineImage} item */
    view: ({ case_id, image }) =>
      html`<img alt="" data-case_id=${case_id} data-image_id=${image.id} ${ref(watch)} />`,
    leave: () => watcher.disconnect(),
  };
}

/** @param {string} record_id */
export async function timelinePage(record_id) {
  const load = () => call("GET /v1/patients/{record_id}/timeline", { record_id });
  let timeline = await load();
  const thumbnail = thumbnails();

  /**
   * Makes a change, and then shows the record as it stands.
   * @param {Promise<unknown>} changing It gives null if nothing was done.
   */
  async function after(changing) {
    try {
      if ((await changing) === null) return;
    } catch (error) {
      if (!hasCode(error, "CONFLICT")) throw error;
      toast(OVERTAKEN, "error");
    }
    timeline = await load();
  }

  async function deletePatient() {
    timeline = await load(); // so that the question names all that would go
    if (!(await confirmDeletePatient(timeline))) return;
    await call("DELETE /v1/patients/{record_id}", { record_id });
    for (const { id } of timeline.cases) new Draft(id).clear();
    location.hash = "#/";
  }

  /** @param {string} case_id */
  async function deleteCase(case_id) {
    if (!(await confirmDeleteCase(await call("GET /v1/cases/{case_id}", { case_id })))) return;
    await call("DELETE /v1/cases/{case_id}", { case_id });
    new Draft(case_id).clear();
    const goesWithIt = timeline.record.implicit && timeline.cases.length === 1;
    if (goesWithIt) location.hash = "#/";
    else timeline = await load();
  }

  async function openCase() {
    const isBlank = (/** @type {CaseSummary} */ held) =>
      held.status === "CASE_STATUS_EMPTY" && held.revision === 1 && !held.reference;
    const { id } = timeline.cases.find(isBlank) ?? (await call("POST /v1/cases", { record_id }));
    location.hash = `#/cases/${id}`;
  }

  /**
   * @param {File[]} files
   * @param {Element} [target]
   */
  function add(files, target) {
    const caseId = target?.closest("[data-case]")?.getAttribute("data-case");
    const { record } = timeline;
    return after(caseId ? addToCase(files, caseId, record) : addToPatient(files, record));
  }

  function heading() {
    const { record, cases } = timeline;
    const norms = record.population && `${capitalised(record.population)} norms`;
    const about = dotted([particulars(record.identity), norms]);
    return html`<div class="row">
      <div class="who">
        <h1>${nameOf(record, cases[0]?.reference)}</h1>
        <p class="note">${about || "No ID, birth date or sex is recorded."}</p>
      </div>
      ${ifWriter(
        html`<div class="row">
          ${button("Edit…", () => after(editPatient(timeline)))} ${button("New case", openCase)}
          ${button("Merge…", () => after(mergeInto(timeline)))} ${button("Delete…", deletePatient)}
        </div>`,
      )}
    </div>`;
  }

  /** @param {CaseSummary} held */
  function section(held) {
    const images = timeline.images.filter(({ case_id }) => case_id === held.id);
    const remove = button("Delete this empty case…", () => deleteCase(held.id));
    return html`<section class="visit" data-case=${held.id}>
      <div class="row">
        <h2><a href="#/cases/${held.id}">${caseName(held, timeline.images)}</a></h2>
        ${badges(held)} ${images.length ? nothing : ifWriter(remove)}
      </div>
      <ul class="tiles">
        ${repeat(
          images,
          ({ image }) => image.id,
          (item) => tile(held, item),
        )}
      </ul>
    </section>`;
  }

  /**
   * @param {CaseSummary} held
   * @param {TimelineImage} item
   */
  function tile(held, item) {
    const { image, is_film, age_years, differences } = item;
    const title = `${is_film ? "Film" : "Photo"}, ${image.date ? day(image.date) : "no date"}`;
    const header = inFull(image.header?.identity);
    const misfiled = html`<small
      ><span class="bad">Its header names another patient: ${header}</span></small
    >`;
    const overrule = () => after(overruleImage(held, item, timeline.record));
    return html`<li class="tile">
      <a href="#/cases/${held.id}/images/${image.id}">${thumbnail.view(item)}${title}</a>
      ${small(dotted([age_years ? years(age_years) : "Age unknown", stageOf(image)]))}
      ${small(image.overruling && `Its header: ${header}. ${overruled(image.overruling)}`)}
      ${differences.length ? misfiled : nothing}
      ${ifWriter(
        html`<div class="row">
          ${button("Date…", () => after(editImage(held, image)))}
          ${button("Move…", () => after(moveImage(held, image, timeline)))}
          ${differences.length ? button("Same patient…", overrule) : nothing}
        </div>`,
      )}
    </li>`;
  }

  const zone = html`<div class="zone">
    <p>Drop this patient's films and photos here</p>
    ${chooseFiles("Add images", add, { kind: "main" })}
    <p class="note">Each joins the case of its date. Drop it on a case to put it there.</p>
  </div>`;
  const dropped = drops(add);
  const view = () =>
    html`<div class="sheet" @dragover=${dropped} @dragleave=${dropped} @drop=${dropped}>
      ${heading()} ${aliasesView(timeline.record)}
      ${repeat(casesInOrder(timeline), ({ id }) => id, section)}
      ${timeline.cases.length ? nothing : html`<p class="note">This patient has no case.</p>`}
      ${ifWriter(zone)}
    </div>`;
  return { view, leave: thumbnail.leave };
}
