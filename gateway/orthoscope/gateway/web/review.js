// The screen of one case: its bar, its film, and the panels beside it.
import { call, forgetPictures, hasCode, picture } from "./api.js";
import { caseBar } from "./case-bar.js";
import { button, drops } from "./controls.js";
import { confirmDeleteImage } from "./deleting.js";
import { editedOutlines, editedPoints } from "./edited-tracing.js";
import { namedInOrder } from "./identity.js";
import { overruleImage } from "./image-dialogs.js";
import { listenForKeys, showKeys, stepped } from "./keys.js";
import { watchForNews } from "./news.js";
import { OutlineEditor } from "./outline-editor.js";
import { comparePanel } from "./panel-compare.js";
import { diagnosisPanel } from "./panel-diagnosis.js";
import { extractionPanel } from "./panel-extraction.js";
import { historyPanel } from "./panel-history.js";
import { measurementsPanel } from "./panel-measurements.js";
import { photosPanel } from "./panel-photos.js";
import { byNeedOfReview, definitionOf, pointCard, pointsPanel } from "./panel-points.js";
import { Preview } from "./preview.js";
import { resource } from "./resource.js";
import { askForScale } from "./ruler.js";
import { MOVED_ON, save } from "./saving.js";
import { standing } from "./standing.js";
import { act, html, keyed, toast, update } from "./ui.js";
import { addToCase } from "./uploads.js";
import { Viewer } from "./viewer.js";
import { Work } from "./work.js";
/** @import { Case, CaseView, Image } from "./openapi.js" */
/** @import { Pixel, Scene } from "./scene.js" */

/**
 * @typedef {object} Panel
 * @property {() => unknown} view
 * @property {() => Partial<Scene> | null | undefined} [scene] What it adds to the film.
 * @property {() => string[]} [codes] The measurements that it shows, which then follow a drag.
 * @property {() => void} [leave]
 */

/** @type {Record<string, (review: Review) => Panel>} */
const PANELS = {
  Measures: measurementsPanel,
  Points: pointsPanel,
  Diagnosis: diagnosisPanel,
  Extraction: extractionPanel,
  Photos: photosPanel,
  Compare: comparePanel,
  History: historyPanel,
};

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
  /** A landmark's code. */
  selected = "";
  /**
   * The marks that were clicked so far, while a scale is being set.
   * @type {Pixel[] | null}
   */
  ruler = null;
  /**
   * The ids of the films that have been shown.
   * @type {Set<string>}
   */
  opened = new Set();
  /** @type {OutlineEditor} */
  outlineEditor = new OutlineEditor(this);
  #filmId;
  #panelName;
  /** @type {Record<string, Panel>} */
  #panels = {};
  /** The point that the round of checking has come to. */
  #reviewing = "";
  /** How often a film was read anew, which may give it another picture. */
  #readings = 0;
  #pictureOnStage = "";
  #pictures = resource((/** @type {{ image_id: string, readings: number }} */ { image_id }) =>
    picture("GET /v1/cases/{case_id}/images/{image_id}/preview", {
      case_id: this.work.saved.id,
      image_id,
    }),
  );
  #stopKeys;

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
    this.#panelName =
      first && !view.case.photos.some(({ id }) => id === imageId) ? "Measures" : "Photos";
    /** @type {Viewer} */
    this.viewer = new Viewer(this, () => this.#tools());
    this.#stopKeys = listenForKeys(this.work, {
      n: () => this.nextToReview(),
      "]": () => this.#step(1),
      "[": () => this.#step(-1),
      o: () => this.outlineEditor.stepOutline(1),
      O: () => this.outlineEditor.stepOutline(-1),
      Enter: () => this.confirm(),
      Delete: () => this.giveBack(),
      Backspace: () => this.giveBack(),
      Escape: () => {
        this.ruler = null;
        this.select("");
      },
      "^s": () => save(this),
    });
    if (this.work.dirty) toast("Your unsaved changes were restored.");
  }

  leave() {
    this.#stopKeys();
    this.news.leave();
    for (const panel of Object.values(this.#panels)) panel.leave?.();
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
    const { films } = this.shown;
    return films.find(({ image }) => image.id === this.#filmId) ?? films.at(-1);
  }

  get points() {
    return this.film ? editedPoints(this.work, this.film) : [];
  }

  get outlines() {
    return this.film ? editedOutlines(this.work, this.film) : [];
  }

  get point() {
    return this.points.find(({ code }) => code === this.selected);
  }

  /** @returns {Panel} */
  get #panel() {
    this.#panels[this.#panelName] ??= PANELS[this.#panelName](this);
    return this.#panels[this.#panelName];
  }

  /** @returns {Scene} */
  scene() {
    const { film, ruler, selected } = this;
    const { editable } = this.work;
    const isPlacing = Boolean(editable && film && selected && !this.point);
    const scale = film?.analysis.calibration;
    const hints = [
      !film && `This case has no film.${editable ? " Drop one here." : ""}`,
      film?.error?.message,
      ruler &&
        `Click the ${ruler.length ? "second" : "first"} of two marks on the ruler, far apart.`,
      isPlacing && `Click where ${definitionOf(selected).name} lies.`,
    ];
    return {
      points: this.points,
      outlines: this.outlines,
      chosenNode: this.outlineEditor.chosen,
      profile: film?.analysis.profile,
      ruler: scale?.ruler ?? scale?.readings.find((reading) => reading.ruler)?.ruler,
      selected,
      editable,
      picking: Boolean(ruler) || isPlacing,
      ghosts: ruler?.map((mark) => ({ ...mark, code: "", kind: "other" })),
      hint: hints.find(Boolean) || undefined,
      ...this.#panel.scene?.(),
    };
  }

  /** @param {string} code */
  select(code) {
    this.selected = code;
    this.outlineEditor.chosen = undefined;
  }

  /**
   * To another point, or to another node of the chosen outline.
   * @param {number} by
   */
  #step(by) {
    const codes = this.points.map(({ code }) => code);
    if (this.outlineEditor.chosen) this.outlineEditor.stepNode(by);
    else this.goTo(stepped(codes, this.selected, by));
  }

  /** @param {string} [code] */
  goTo(code = "") {
    this.select(code);
    if (this.point) this.viewer.reveal(this.point);
    this.viewer.stage.focus({ preventScroll: true });
  }

  /** The order is the model's, so that a point just corrected keeps its place in the round. */
  nextToReview() {
    const open = this.points.filter((point) => point.radius95_px).map(({ code }) => code);
    const order = byNeedOfReview(this.film?.detection?.landmarks ?? []).map(({ code }) => code);
    const round = order.filter((code) => open.includes(code) || code === this.selected);
    this.goTo(stepped(round, this.#reviewing === this.selected ? this.selected : "", 1));
    this.#reviewing = this.selected;
  }

  /**
   * @param {string} code
   * @param {number} x
   * @param {number} y
   * @param {unknown} [gesture]
   */
  move(code, x, y, gesture) {
    this.#setPoint(code, [x, y], gesture);
  }

  /**
   * @param {string} code
   * @param {number[] | null} place Null gives it back to the model.
   * @param {unknown} [gesture]
   */
  #setPoint(code, place, gesture) {
    if (!this.film) return;
    const edits = this.outlineEditor.editsToFollow(code);
    this.work.set({ ...edits, [`${this.film.image.id}/point/${code}`]: place }, gesture);
  }

  /** @param {unknown} gesture */
  cancel(gesture) {
    this.work.cancel(gesture);
  }

  confirm() {
    const { point } = this;
    if (point && point.origin !== "ORIGIN_PLACED") this.move(point.code, point.x_px, point.y_px);
    else this.outlineEditor.confirm();
  }

  giveBack() {
    if (this.point) this.#setPoint(this.selected, null);
    else this.outlineEditor.giveBack();
  }

  /**
   * @param {number} x_px
   * @param {number} y_px
   */
  async pick(x_px, y_px) {
    const { film, ruler } = this;
    if (!ruler || !film) return this.move(this.selected, x_px, y_px);
    ruler.push({ x_px, y_px });
    if (ruler.length < 2) return;
    await askForScale(this.work, film, ruler);
    this.ruler = null;
    this.viewer.fit();
  }

  calibrate() {
    this.ruler = this.ruler ? null : [];
    if (this.ruler) this.viewer.fit(true);
    this.goTo();
  }

  /** @param {string} id */
  showFilm(id) {
    this.#filmId = id;
    this.outlineEditor.chosen = undefined;
    this.ruler = null;
  }

  previewAgain() {
    this.preview.askAgain();
  }

  /** After it was read anew. */
  reloadFilm() {
    forgetPictures();
    this.#readings++;
  }

  /** @param {string} name */
  open(name) {
    this.#panelName = name;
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
      if (made)
        await work.refresh(made.revision === saved.revision + 1 ? made.revision : undefined);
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
      else this.open("Photos");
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
    const { work, preview } = this;
    const filmId = work.saved.films.find(({ image }) => image.id === this.#filmId)?.image.id;
    preview.follow(filmId ?? work.saved.films.at(-1)?.image.id, this.#panel.codes?.() ?? []);
    const panel = this.#panel.view(); // first, as the scene may use what it works out
    this.#stageFilm();
    const drop = work.editable ? drops((files) => this.add(files)) : undefined;
    const isStale = preview.late || work.invalid.length > 0;
    return html`<div class="workspace" @dragover=${drop} @dragleave=${drop} @drop=${drop}>
      ${caseBar(this)} ${this.viewer.element}
      <aside aria-label="Results">
        ${this.#tabs()}
        ${keyed(this.#panelName, html`<div class="panel ${isStale ? "stale" : ""}" role="tabpanel" tabindex="0" aria-label=${this.#panelName} aria-busy=${preview.stale}>${panel}</div>`)}
        ${standing(this)}
        <div class="card-holder">
          ${this.selected ? pointCard(this) : this.outlineEditor.card()}
        </div>
      </aside>
    </div>`;
  }

  /** The viewer shows no tracing until that film's own picture has come. */
  #stageFilm() {
    const { film, viewer } = this;
    const wanted = film && this.#pictures({ image_id: film.image.id, readings: this.#readings });
    const url = wanted && !wanted.stale ? wanted.value : undefined;
    if (!url || !film?.analysis.film) {
      viewer.stage.classList.add("loading");
      this.#pictureOnStage = "";
    } else if (url !== this.#pictureOnStage) {
      this.#pictureOnStage = url;
      this.opened.add(film.image.id);
      viewer.show(url, film.analysis.film, film.analysis.calibration?.pixel_aspect);
    }
    viewer.draw();
  }

  #tabs() {
    const names = Object.keys(PANELS);
    /** @param {KeyboardEvent} event */
    const onKey = async ({ key, currentTarget }) => {
      const step = { ArrowRight: 1, ArrowLeft: -1 }[key];
      if (!step) return;
      this.open(stepped(names, this.#panelName, step) ?? this.#panelName);
      await update();
      const tabs = /** @type {HTMLElement} */ (currentTarget).querySelectorAll("button");
      tabs[names.indexOf(this.#panelName)].focus();
    };
    /** @param {string} name */
    const tab = (name) =>
      html`<button
        type="button"
        role="tab"
        aria-selected=${name === this.#panelName}
        tabindex=${name === this.#panelName ? 0 : -1}
        @click=${act(() => this.open(name))}
      >
        ${name}
      </button>`;
    return html`<div class="tabs" role="tablist" aria-label="Panels" @keydown=${onKey}>
      ${names.map(tab)}
    </div>`;
  }

  #tools() {
    const { work } = this;
    const keys = button("?", showKeys, { kind: "keys", name: "Keys" });
    if (!work.editable) return keys;
    return html`
      <div class="joined">
        ${button("Undo", () => work.undo(), { disabled: !work.draft.canUndo })}
        ${button("Redo", () => work.redo(), { disabled: !work.draft.canRedo })}
      </div>
      ${button("Set scale", () => this.calibrate(), { pressed: Boolean(this.ruler), disabled: !this.film })}
      ${keys}
    `;
  }
}
