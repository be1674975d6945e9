// @ts-nocheck
// biome-ignore-all lint: not ported yet
// A case: its film, and the panels beside it.
import { forgetPictures, get, picture, post, session } from "./old-api.js";
import { caseBar } from "./case-bar.js";
import { ask, button, field, h, latest, put, reporting, takeDrops, toast } from "./dom.js";
import { listenForKeys, showKeys, stepped } from "./keys.js";
import { comparePanel } from "./panel-compare.js";
import { diagnosisPanel } from "./panel-diagnosis.js";
import { extractionPanel } from "./panel-extraction.js";
import { historyPanel } from "./panel-history.js";
import { measurementsPanel } from "./panel-measurements.js";
import { photosPanel } from "./panel-photos.js";
import { byNeedOfReview, pointCard, pointsPanel } from "./panel-points.js";
import { mount, update } from "./ui.js";
import { addToCase } from "./uploads.js";
import { Viewer } from "./viewer.js";
import { Work } from "./work.js";

const PANELS = {
  Measures: measurementsPanel,
  Points: pointsPanel,
  Diagnosis: diagnosisPanel,
  Extraction: extractionPanel,
  Photos: photosPanel,
  Compare: comparePanel,
  History: historyPanel,
};
const SETTLE_MS = 200; // after the last change, before all that follows is worked out

export async function reviewPage(id, revision, imageId) {
  const review = new Review(await get(`cases/${id}`, { revision }), Boolean(revision), imageId);
  return { element: review.element, view: () => review.element, leave: () => review.leave() };
}

/** What the panels share. Each has an `element` and a `refresh()`, and may add to the viewer's `scene()`. */
export class Review {
  selected = ""; // a landmark's code
  drawn = ""; // a measurement's code
  strokes = [];
  ruler = null; // the clicks so far
  settled = null; // { measurements, patient } of the draft, once it has stopped changing
  #name = "";
  #panels = {};
  #shownFilm;
  #timer;
  #tabs = h("div", {
    class: "tabs",
    role: "tablist",
    "aria-label": "Panels",
    onkeydown: (event) => this.#tabKey(event),
  });
  #body = h("div", { class: "panel", role: "tabpanel", tabindex: 0 });
  #card = h("div", { class: "card-holder" });
  #editing = h("div", { class: "row" });

  /** `imageId` is the film or photo to show first. */
  constructor(saved, isPast, imageId) {
    this.work = new Work(saved, isPast, () => this.#changed());
    if (saved.films.some(({ image }) => image.id === imageId)) this.work.filmId = imageId;
    this.viewer = new Viewer(this, () => this.#editing);
    this.bar = caseBar(this);
    const side = h("aside", { "aria-label": "Results" }, this.#tabs, this.#body, this.#card);
    this.element = h("div", { class: "workspace" }, this.bar.element, this.viewer.element, side);
    if (this.work.editable) takeDrops(this.element, (files) => this.add(files));
    const step = (by) => () =>
      this.goTo(
        stepped(
          this.work.points().map((point) => point.code),
          this.selected,
          by,
        ),
      );
    this.stopKeys = listenForKeys(this.work.draft, {
      n: () => this.nextToReview(),
      "]": step(1),
      "[": step(-1),
      Enter: () => this.confirm(),
      Delete: () => this.giveBack(),
      Backspace: () => this.giveBack(),
      Escape: () => ((this.ruler = null), this.select("")),
      "^s": () => (document.activeElement.blur(), this.save()),
    });
    this.#changed();
    this.open(
      this.work.film && !saved.photos.some(({ id }) => id === imageId) ? "Measures" : "Photos",
    );
    if (this.work.draft.dirty) toast("Your unsaved changes were restored.");
  }

  leave() {
    this.stopKeys();
    this.#name = "";
    clearTimeout(this.#timer);
    for (const panel of Object.values(this.#panels)) panel.leave?.();
    if (this.work.draft.dirty)
      toast("That case has unsaved changes. This tab keeps them until you return.");
  }

  /** @returns {import("./openapi.js").Case} */
  get shown() {
    const films = this.work.saved.films.map((film) =>
      film === this.work.film ? { ...film, analysis: { ...film.analysis, ...this.result } } : film,
    );
    return { ...this.work.saved, films };
  }

  /** @returns {import("./openapi.js").CaseFilm | undefined} */
  get film() {
    return this.shown.films.find(({ image }) => image.id === this.work.film?.image.id);
  }

  /** @returns {boolean} */
  get stale() {
    return Boolean(this.work.film && !this.settled);
  }

  /** @param {(saved: import("./openapi.js").Case) => Promise<import("./openapi.js").Case | null>} request */
  async change(request) {
    const saved = await request(this.work.saved);
    if (saved) this.work.adopt(saved);
  }

  /** @param {import("./openapi.js").Image} image */
  removeImage(image) {
    return this.bar.removeImage("photo", image.id);
  }

  get point() {
    return this.work.points().find((point) => point.code === this.selected);
  }

  get placing() {
    return Boolean(this.work.editable && this.work.film && this.selected && !this.point);
  }

  scene() {
    const { editable, film } = this.work;
    const name = session.catalogue.landmarks.find(({ code }) => code === this.selected)?.name;
    const hints = [
      !film && "This case has no film. Drop one here.",
      film?.error?.message,
      this.ruler &&
        `Click the ${this.ruler.length ? "second" : "first"} of two marks on the ruler, far apart.`,
      this.placing && `Click where ${name} lies.`,
    ];
    return {
      points: this.work.points(),
      selected: this.selected,
      editable,
      picking: this.ruler || this.placing,
      ghosts: this.ruler ?? [],
      strokes: this.#name === "Measures" ? this.strokes : [],
      hint: hints.find((hint) => hint),
      outlines: this.work.film?.analysis.outlines,
      profile: this.work.film?.analysis.profile,
      ruler:
        this.result?.calibration.ruler ??
        this.result?.calibration.readings.find(({ ruler }) => ruler)?.ruler,
      ...this.#panels[this.#name]?.scene?.(),
    };
  }

  select(code) {
    this.selected = code;
    this.#show();
  }

  goTo(code) {
    this.select(code ?? "");
    if (this.point) this.viewer.reveal(this.point);
    this.viewer.stage.focus({ preventScroll: true });
  }

  /** The order is the model's, so that a point just corrected keeps its place in the round. */
  nextToReview() {
    const open = this.work
      .points()
      .filter((point) => point.radius95_px)
      .map((point) => point.code);
    const order = byNeedOfReview(this.work.film?.detection?.landmarks ?? []).map(
      (point) => point.code,
    );
    const round = order.filter((code) => open.includes(code) || code === this.selected);
    this.goTo(stepped(round, this.reviewing === this.selected ? this.selected : "", 1));
    this.reviewing = this.selected;
  }

  move(code, x, y, gesture) {
    this.work.setPoint(code, [x, y], gesture);
  }

  confirm() {
    if (this.work.editable && this.point?.radius95_px)
      this.move(this.selected, this.point.x_px, this.point.y_px);
  }

  giveBack() {
    if (this.work.editable && this.point && !this.point.radius95_px)
      this.work.setPoint(this.selected, null);
  }

  async pick(x_px, y_px) {
    if (!this.ruler) return this.move(this.selected, x_px, y_px);
    this.ruler.push({ x_px, y_px, kind: "other" });
    this.viewer.draw();
    if (this.ruler.length < 2) return;
    const [a, b] = this.ruler;
    const pixels = Math.hypot(
      a.x_px - b.x_px,
      (a.y_px - b.y_px) * (this.work.film.analysis.calibration.pixel_aspect ?? 1),
    );
    const length = h("input", { type: "number", min: 1, max: 300, step: "any", required: true });
    if (pixels < 20) toast("Those two marks are too close together to give a scale.", "error");
    else if (
      (await ask("Set the scale", field("Millimetres between the two marks", length), [
        "Set the scale",
        "Cancel",
      ])) === "Set the scale"
    ) {
      const { id } = this.work.film.image;
      this.work.draft.set({
        [`${id}/scale`]: Number((length.valueAsNumber / pixels).toPrecision(5)),
        [`${id}/use_scale`]: undefined,
      });
    }
    this.ruler = null;
    this.viewer.fit();
    this.#show();
  }

  calibrate() {
    this.ruler = this.ruler ? null : [];
    if (this.ruler) this.viewer.fit(true);
    this.goTo("");
  }

  draw(code) {
    [this.drawn, this.strokes] = [code, []];
    this.#show();
    this.follow();
  }

  showFilm(id) {
    this.work.filmId = id;
    this.#changed();
  }

  /** After it was read anew. */
  reloadFilm() {
    forgetPictures();
    this.#shownFilm = undefined;
    this.#changed();
  }

  async add(files) {
    await addToCase(files, this.work.saved.id, this.work.saved.record, (filed) => {
      if (filed.is_film) this.work.filmId = filed.image_id;
      else this.open("Photos");
      this.work.adopt(filed.case);
    });
  }

  async save() {
    const invalid = this.element.querySelector("input:invalid");
    if (invalid) return invalid.reportValidity();
    const saved = this.work.draft.dirty && (await this.work.save());
    if (saved) toast(`Saved as revision ${this.work.saved.revision}.`);
    return saved || !this.work.draft.dirty;
  }

  open(name) {
    this.#name = name;
    const panel = (this.#panels[name] ??= PANELS[name](this));
    if (!panel.element)
      mount((panel.element = h("div")), () => (this.#name === name ? panel.view() : ""));
    const tab = (each) =>
      button(each, () => this.open(each), {
        role: "tab",
        "aria-selected": each === name,
        tabindex: each === name ? 0 : -1,
      });
    put(this.#tabs, Object.keys(PANELS).map(tab));
    put(this.#body, this.#panels[name].element).setAttribute("aria-label", name);
    this.#show();
  }

  #tabKey(event) {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (!step) return;
    this.open(stepped(Object.keys(PANELS), this.#name, step));
    this.#tabs.querySelector('[aria-selected="true"]').focus();
  }

  /** The measurements in sight follow every change at once. */
  follow = latest(async () => {
    const { film, draft } = this.work;
    if (!film || !(draft.dirty || this.drawn) || this.#name !== "Measures") return;
    const codes = [...this.#panels.Measures.codes(), this.drawn].filter((code) => code);
    const answer = await post("landmarks:measure", {
      ...this.work.tracing(),
      codes,
      draw: this.drawn,
    });
    if (film !== this.work.film) return;
    this.strokes = this.drawn ? answer.figure : [];
    if (draft.dirty)
      this.#take({
        ...answer,
        measurements: [
          ...this.result.measurements.filter((m) => !codes.includes(m.code)),
          ...answer.measurements,
        ],
        omitted: [...this.result.omitted.filter((m) => !codes.includes(m.code)), ...answer.omitted],
      });
    this.#show();
  });

  #settle = latest(async () => {
    const [{ changes }, { film }] = [this.work.draft, this.work];
    const tracing = this.work.tracing();
    const answer = await post("landmarks:measure", tracing);
    if (changes !== this.work.draft.changes || film !== this.work.film) return;
    this.#take(answer);
    this.settled = { measurements: answer.measurements, patient: tracing.patient };
    this.#show();
  });

  #take({ measurements, omitted, calibration, notices }) {
    this.result = { measurements, omitted, calibration, notices };
  }

  #changed() {
    const { film, draft, path } = this.work;
    clearTimeout(this.#timer);
    this.settled = null;
    if (film && (!draft.dirty || film.image.id !== this.#shownFilm)) this.#take(film.analysis);
    if (film && draft.dirty) this.#timer = setTimeout(this.#settle, SETTLE_MS);
    else if (film)
      this.settled = { measurements: film.analysis.measurements, patient: film.analysis.patient };
    if (film?.image.id !== this.#shownFilm) {
      this.#shownFilm = film?.image.id;
      this.viewer.stage.classList.add("loading");
      reporting(async () => {
        const url = film && (await picture(`${path}/images/${film.image.id}/preview`));
        if (film?.image.id !== this.#shownFilm || !film) return;
        this.viewer.show(url, film.analysis.film, film.analysis.calibration.pixel_aspect);
        this.viewer.stage.classList.remove("loading");
      })();
    }
    this.#show();
    this.follow();
  }

  #show() {
    const { draft, editable, film } = this.work;
    this.viewer.draw();
    this.bar.refresh();
    this.#panels[this.#name]?.refresh?.();
    update();
    put(this.#card, this.selected && pointCard(this));
    put(
      this.#editing,
      editable &&
        h(
          "div",
          { class: "joined" },
          button("Undo", () => draft.undo(), { disabled: !draft.canUndo }),
          button("Redo", () => draft.redo(), { disabled: !draft.canRedo }),
        ),
      editable &&
        button("Set scale", () => this.calibrate(), {
          "aria-pressed": Boolean(this.ruler),
          disabled: !film,
        }),
      button("?", showKeys, { class: "keys", "aria-label": "Keys", title: "Keys" }),
    );
  }
}
