// The shown film's tracing under a person's hands: what is chosen, and what a gesture or a key does.

import { forgetPictures, imagePicture } from "../common/api.js";
import { button } from "../common/controls.js";
import { landmarkDefinition } from "../common/definitions.js";
import { resource } from "../common/resource.js";
import { byNeedOfReview } from "../panels/points.js";
import { historyButtons, keysButton, listenForKeys, stepped } from "../viewer/keys.js";
import { Viewer } from "../viewer/viewer.js";
import { editedOutlines, editedPoints } from "./edited-tracing.js";
import { OutlineEditor } from "./outline-editor.js";
import { askForScale } from "./ruler.js";
import { save } from "./saving.js";

/** @import { Review } from "./review.js" */
/** @import { Pixel, Scene } from "../viewer/scene.js" */

/** It is its viewer's owner. */
export class TracingEditor {
  /** A landmark's code. */
  selected = "";
  /**
   * The marks that were clicked so far, while a scale is being set.
   * @type {Pixel[] | null}
   */
  ruler = null;
  /** @type {OutlineEditor} */
  outlineEditor = new OutlineEditor(this);
  #review;
  /** The point that the round of checking has come to. */
  #reviewing = "";
  /** How often a film was read anew, which may give it another picture. */
  #readings = 0;
  #pictures = resource((/** @type {{ image_id: string, readings: number }} */ { image_id }) =>
    imagePicture(this.work.saved.id, image_id),
  );
  #pictureOnStage = "";
  /** @type {string | undefined} */
  #pictureFault;

  /** @param {Review} review */
  constructor(review) {
    this.#review = review;
    this.work = review.work;
    /** @type {Viewer} */
    this.viewer = new Viewer(this, () => this.#tools());
    this.leave = listenForKeys(this.work, {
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
      "^s": () => save(review),
    });
  }

  get film() {
    return this.#review.film;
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

  /** @returns {Scene} */
  scene() {
    const { film, ruler, selected } = this;
    const { editable } = this.work;
    const isPlacing = Boolean(editable && film && selected && !this.point);
    const scale = film?.analysis.calibration;
    const hints = [
      !film && `This case has no film.${editable ? " Drop one here." : ""}`,
      film?.error?.message,
      this.#pictureFault,
      ruler &&
        `Click the ${ruler.length ? "second" : "first"} of two marks on the ruler, far apart.`,
      isPlacing && `Click where ${landmarkDefinition(selected).name} lies.`,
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
      ...this.#review.panels.current.scene?.(),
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

  /** After it was read anew. */
  reloadFilm() {
    forgetPictures();
    this.#readings++;
  }

  /** The viewer shows no tracing until that film's own picture has come. */
  draw() {
    const { film, viewer } = this;
    const wanted = film && this.#pictures({ image_id: film.image.id, readings: this.#readings });
    const url = wanted && !wanted.stale ? wanted.value : undefined;
    this.#pictureFault = wanted?.error?.message;
    if (!url || !film?.analysis.film) {
      viewer.stage.classList.add("loading");
      this.#pictureOnStage = "";
    } else if (url !== this.#pictureOnStage) {
      this.#pictureOnStage = url;
      this.#review.opened.add(film.image.id);
      viewer.show(url, film.analysis.film, film.analysis.calibration?.pixel_aspect);
    }
    viewer.draw();
  }

  #tools() {
    const { work, ruler, film } = this;
    if (!work.editable) return keysButton();
    const scale = button("Set scale", () => this.calibrate(), {
      pressed: Boolean(ruler),
      disabled: !film,
    });
    return [historyButtons(work), scale, keysButton()];
  }
}
