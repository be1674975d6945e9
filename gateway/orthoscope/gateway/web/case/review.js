// The screen of one case: its bar, its film, and the panels beside it.

import { call, hasCode } from "../common/api.js";
import { drops } from "../common/controls.js";
import { namedInOrder } from "../common/identity.js";
import { state } from "../common/state.js";
import { html, keyed, toast, update } from "../common/ui.js";
import { Panels } from "../panels/panels.js";
import { pointCard } from "../panels/points.js";
import { confirmDeleteImage } from "../patients/deleting.js";
import { overruleImage } from "../patients/image-dialogs.js";
import { addToCase } from "../uploads/uploads.js";
import { caseBar } from "./case-bar.js";
import { watchForNews } from "./news.js";
import { Preview } from "./preview.js";
import { MOVED_ON } from "./saving.js";
import { standing } from "./standing.js";
import { TracingEditor } from "./tracing-editor.js";
import { Work } from "./work.js";

/** @import { Case, CaseView, Image } from "../openapi.js" */

/**
 * @param {string} case_id
 * @param {string} [revision] An earlier one, which is only shown.
 * @param {string} [imageId] The film or photo to show first.
 */
export async function reviewPage(case_id, revision, imageId) {
  const view = await call("GET /v1/cases/{case_id}/view", {
    case_id,
    revision: Number(revision ?? 0),
  });
  return new Review(view, Boolean(revision), imageId);
}

/** What the bar, the viewer and the panels share. */
export class Review {
  /**
   * The ids of the films that have been shown.
   * @type {Set<string>}
   */
  opened = new Set();
  #filmId;

  /**
   * @param {CaseView} view
   * @param {boolean} isPast
   * @param {string} [imageId]
   */
  constructor(view, isPast, imageId) {
    this.work = new Work(view, isPast);
    this.preview = new Preview(this.work);
    this.news = watchForNews(this.work);
    const films = namedInOrder(view.images.filter(({ is_film }) => is_film)).map(
      ({ image }) => image,
    );
    const first =
      films.find(({ id }) => id === imageId) ?? films.findLast(({ date }) => date) ?? films.at(-1);
    this.#filmId = first?.id;
    const startsOnFilm = first && !view.case.photos.some(({ id }) => id === imageId);
    /** @type {Panels} */
    this.panels = new Panels(this, startsOnFilm ? "Measures" : "Photos");
    /** @type {TracingEditor} */
    this.tracing = new TracingEditor(this);
    if (this.work.dirty) toast("Your unsaved changes were restored.");
  }

  leave() {
    this.tracing.leave();
    this.news.leave();
    this.panels.leave();
    if (this.work.dirty)
      toast("That case has unsaved changes. This tab keeps them until you return.");
  }

  /** The case as Save would store it. */
  get shown() {
    return this.preview.view.case;
  }

  /** Its films and photos, with their ages. */
  get images() {
    return this.preview.view.images;
  }

  /** Whether `shown` lags the edits. */
  get stale() {
    return this.preview.stale;
  }

  /** The chosen film of `shown`. */
  get film() {
    return this.#chosenOf(this.shown);
  }

  /** @param {Case} held */
  #chosenOf({ films }) {
    return films.find(({ image }) => image.id === this.#filmId) ?? films.at(-1);
  }

  /** @param {string} id */
  showFilm(id) {
    this.#filmId = id;
    this.tracing.outlineEditor.chosen = undefined;
    this.tracing.ruler = null;
  }

  /**
   * For a request that changes the case at once. The edits stay on top of what it makes.
   * @param {(saved: Case) => Promise<Case | null | undefined>} request
   */
  async change(request) {
    const { work } = this;
    const { saved } = work;
    try {
      const made = await request(saved);
      if (!made) return;
      const isOwn =
        made.revision === saved.revision + 1 && made.change.author_id === state.caller?.id;
      await work.refresh(isOwn ? made.revision : undefined);
    } catch (error) {
      if (!hasCode(error, "CONFLICT")) throw error;
      await work.refresh();
      toast(`Nothing was done. ${MOVED_ON}`, "error");
    }
  }

  /** @param {File[]} files */
  async add(files) {
    const { work } = this;
    if (!work.editable) return;
    await addToCase(files, work.saved.id, work.saved.record, async (filed) => {
      await work.refresh(filed.already_held ? undefined : filed.case.revision);
      if (filed.is_film) this.showFilm(filed.image_id);
      else this.panels.open("Photos");
      update();
    });
  }

  /** @param {Image} image */
  removeImage(image) {
    return this.change(async (saved) => {
      if (!(await confirmDeleteImage(saved, image))) return null;
      const request = { case_id: saved.id, image_id: image.id, base_revision: saved.revision };
      const made = await call("DELETE /v1/cases/{case_id}/images/{image_id}", request);
      this.work.discard(
        this.work.edits.map(({ name }) => name).filter((name) => name.includes(image.id)),
      );
      return made;
    });
  }

  /** @param {Image} image */
  overrule(image) {
    const listed = this.images.find((each) => each.image.id === image.id);
    return listed && this.change((saved) => overruleImage(saved, listed, saved.record));
  }

  view() {
    const { work, preview, panels, tracing } = this;
    preview.follow(this.#chosenOf(work.saved)?.image.id, panels.current.codes?.() ?? []);
    const content = panels.current.view(); // first, as the scene may use what it works out
    tracing.draw();
    const drop = work.editable ? drops((files) => this.add(files)) : undefined;
    const isStale = preview.late || work.invalid.length > 0;
    const panel = html`<div
      class="panel ${isStale ? "stale" : ""}"
      role="tabpanel"
      tabindex="0"
      aria-label=${panels.name}
      aria-busy=${preview.stale}
    >
      ${content}
    </div>`;
    return html`<div class="workspace" @dragover=${drop} @dragleave=${drop} @drop=${drop}>
      ${caseBar(this)} ${tracing.viewer.element}
      <aside aria-label="Results">
        ${panels.tabs()} ${keyed(panels.name, panel)} ${standing(this)}
        <div class="card-holder">
          ${tracing.selected ? pointCard(this) : tracing.outlineEditor.card()}
        </div>
      </aside>
    </div>`;
  }
}
