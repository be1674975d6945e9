// The film under its tracing: zooming, panning, dragging and the magnifier.

import { act, html, nothing, render } from "../common/ui.js";
import { Framing } from "./framing.js";
import { Gestures } from "./gestures.js";
import { isForThePage } from "./keys.js";
import { marks } from "./marks.js";
import { Targets } from "./targets.js";
import { viewTools, ZOOM_STEP } from "./view-tools.js";

/** @import { Grip } from "./gestures.js" */
/** @import { Film } from "../openapi.js" */
/** @import { Owner, Pixel, Scene } from "./scene.js" */

const LOUPE = { size: 170, gap: 30, power: 3 };
const PAN_STEP_PX = 40;
/** With fewer points than this, the whole film is fitted. */
const MIN_POINTS_TO_FIT = 11;
/** @type {Record<string, number[] | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** These do something of their own with the arrow keys. */
const TAKES_ARROWS = "input, [role=tab], .panel:focus";

export class Viewer {
  look = {
    brightness: 0.85, // so that a line shows on enamel too
    contrast: 1,
    invert: false,
    outlines: true,
    lines: true,
    labels: true,
    radii: false,
  };
  /** Whether the tracing fills the stage, as it then goes on doing when the window changes. */
  isFitted = true;
  element = Object.assign(document.createElement("section"), {
    className: "viewer",
    ariaLabel: "Film",
  });
  stage = Object.assign(document.createElement("div"), {
    className: "stage loading",
    tabIndex: 0,
    role: "application",
    ariaLabel: "The tracing. Square brackets choose a point, and arrow keys move it.",
  });
  #owner;
  #tools;
  #targets;
  #gestures;
  #framing = new Framing();
  #url = "";
  /** The stage's place on the screen, when it was last looked at. */
  #box = new DOMRect();
  /** @type {DOMPoint | null} */
  #cursor = null;
  #frame = 0;

  /**
   * @param {Owner} owner
   * @param {() => unknown} tools The owner's controls, which come before the viewer's own.
   */
  constructor(owner, tools) {
    this.#owner = owner;
    this.#tools = tools;
    this.#targets = new Targets(owner, this.#framing);
    this.#gestures = new Gestures(this.stage, {
      grip: (at, reach) => this.#grip(this.#place(at), reach),
      cancel: act((gesture) => owner.cancel(gesture)),
      pan: (right, down) => this.#pan(right, down),
      zoom: (factor, about) => this.zoom(factor, this.#place(about)),
      hover: (at, reach) => this.#hover(at && this.#place(at), reach),
      release: () => this.draw(),
    });
    new ResizeObserver(() => this.#resized()).observe(this.stage);
    this.draw();
  }

  /**
   * @param {string} url
   * @param {Film} film
   * @param {number} [aspect] A pixel's height over its width.
   */
  show(url, film, aspect = 1) {
    this.#gestures.cancel();
    this.#url = url;
    this.#framing.pose(film, aspect, this.#owner.scene().points);
    this.fit();
    this.#draw();
    this.stage.classList.remove("loading");
  }

  /** To the tracing, or to the `whole` film. */
  fit(whole = false) {
    const { points, fitWhole } = this.#owner.scene();
    const { width_px, height_px } = this.#framing.film;
    const corners = [
      { x_px: 0, y_px: 0 },
      { x_px: width_px, y_px: height_px },
    ];
    if (whole || fitWhole || points.length < MIN_POINTS_TO_FIT)
      this.#framing.fit(corners, 1, this.stage);
    else this.#framing.fit(points, 1.3, this.stage);
    this.isFitted = !whole;
    this.draw();
  }

  /** @param {number} factor */
  zoom(factor, about = this.#middle()) {
    this.#framing.enlarge(factor, about);
    this.isFitted = false;
    this.draw();
  }

  /** @param {DOMMatrix} change */
  turn(change) {
    this.#framing.turn(change);
    this.fit();
  }

  /** @param {Partial<Viewer["look"]>} change */
  setLook(change) {
    Object.assign(this.look, change);
    this.draw();
  }

  /**
   * Pans so that a place on the film is in sight.
   * @param {Pixel} pixel
   */
  reveal(pixel) {
    const [at, middle] = [this.#framing.onStage(pixel), this.#middle()];
    const isNearEdge = Math.abs(at.x / middle.x - 1) > 0.85 || Math.abs(at.y / middle.y - 1) > 0.85;
    if (isNearEdge) this.#pan(middle.x - at.x, middle.y - at.y);
  }

  /** At the next frame, however often it is asked. */
  draw() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      this.#draw();
    });
  }

  #draw() {
    const tools = html`${this.#tools()}${viewTools(this)}`;
    render(
      html`<div class="tools" role="group" aria-label="View">${tools}</div>
        ${this.stage}`,
      this.element,
    );
    this.#locate();
    const scene = this.#owner.scene();
    this.stage.classList.toggle("picking", Boolean(scene.picking));
    render(
      html`${this.#url ? [this.#film(scene), this.#loupe(scene)] : nothing}
        <p class="hint" aria-live="polite">${scene.hint ?? ""}</p>`,
      this.stage,
    );
  }

  /** @param {Scene} scene */
  #film(scene) {
    const { overlay } = scene;
    const { matrix } = this.#framing;
    const otherStyle =
      overlay &&
      `${this.#styleOf(overlay.film, matrix.multiply(overlay.matrix))} opacity: ${overlay.opacity};`;
    return html`<div
      class="scene"
      .style=${`--width: ${this.#box.width}; --height: ${this.#box.height}`}
    >
      <img alt="The film" src=${this.#url} .style=${this.#styleOf(this.#framing.film, matrix)} />
      ${overlay ? html`<img alt="The other film" src=${overlay.url} .style=${otherStyle} />` : nothing}
      <svg aria-hidden="true">${marks(scene, this.#framing, this.look)}</svg>
    </div>`;
  }

  /**
   * @param {Film} film
   * @param {DOMMatrix} matrix From its pixels to those of what holds its image.
   */
  #styleOf({ width_px, height_px, negative }, matrix) {
    const { brightness, contrast, invert } = this.look;
    // A pixel's coordinates are those of its centre.
    return `width: ${width_px}px; height: ${height_px}px; transform: ${matrix.translate(-0.5, -0.5)};
      filter: invert(${Number(invert !== negative)}) brightness(${brightness}) contrast(${contrast});`;
  }

  /**
   * It lies beside what it enlarges and above it, where no finger hides it.
   * @param {Scene} scene
   */
  #loupe(scene) {
    const dragged = this.#gestures.isDragging && this.#targets.chosen();
    const at = dragged ? this.#framing.onStage(dragged.pixel) : scene.picking && this.#cursor;
    const { x, y } = at || new DOMPoint();
    const { size, gap, power } = LOUPE;
    const [left, top] = [x, y].map((edge) => (edge > size + gap ? edge - size - gap : edge + gap));
    const enlarged = new DOMMatrix()
      .translate(size / 2, size / 2)
      .scale(power)
      .translate(-x, -y);
    return html`<div
      class="loupe"
      ?hidden=${!at}
      .style=${`left: ${left}px; top: ${top}px; width: ${size}px; height: ${size}px`}
    >
      <img
        alt=""
        src=${this.#url}
        .style=${this.#styleOf(this.#framing.film, enlarged.multiply(this.#framing.matrix))}
      />
    </div>`;
  }

  /** The observer also calls it when the viewer comes onto the page, and when it leaves. */
  #resized() {
    if (!this.stage.isConnected) return document.removeEventListener("keydown", this.#key);
    document.addEventListener("keydown", this.#key);
    if (this.isFitted && !this.#gestures.isPressed) this.fit();
    this.#draw();
  }

  /** Should the page move the stage during a press, the film stays where it is on the screen. */
  #locate() {
    const [before, now] = [this.#box, this.stage.getBoundingClientRect()];
    this.#box = now;
    if (this.#gestures.isPressed && (before.x !== now.x || before.y !== now.y)) {
      this.#pan(before.x - now.x, before.y - now.y);
    }
  }

  /**
   * From the screen to the stage.
   * @param {DOMPoint} at
   */
  #place(at) {
    this.#locate();
    return new DOMPoint(at.x - this.#box.x, at.y - this.#box.y);
  }

  #middle() {
    return new DOMPoint(this.stage.clientWidth / 2, this.stage.clientHeight / 2);
  }

  /**
   * @param {number} right
   * @param {number} down
   */
  #pan(right, down) {
    this.#framing.pan(right, down);
    this.isFitted = false;
    this.draw();
  }

  /**
   * @param {DOMPoint | null} place
   * @param {number} reach
   */
  #hover(place, reach) {
    if (this.#owner.scene().picking) this.draw();
    this.#cursor = place;
    if (this.#gestures.isPressed) return;
    const target = place && this.#targets.at(place, reach, this.look.outlines);
    this.stage.classList.toggle("movable", Boolean(target?.move));
    this.stage.classList.toggle("pointing", Boolean(target));
  }

  /**
   * @param {DOMPoint} place
   * @param {number} reach
   * @returns {Grip}
   */
  #grip(place, reach) {
    if (this.stage.classList.contains("loading")) return { tap() {} };
    if (this.#owner.scene().picking) return { tap: act(() => this.#pick(place)) };
    const target = this.#targets.at(place, reach, this.look.outlines);
    if (!target) return { tap: act(() => this.#owner.select("")) };
    const [{ choose, move }, from] = [target, this.#framing.onFilm(place)];
    if (!move) return { tap: act(choose) };
    const drag = act((/** @type {DOMPoint} */ at, /** @type {object} */ gesture) => {
      if (this.#targets.chosen()?.name !== target.name) choose();
      return move(from, this.#framing.onFilm(this.#place(at)), gesture);
    });
    return { tap: act(choose), drag };
  }

  /** @param {DOMPoint} place */
  #pick(place) {
    const { x_px, y_px } = this.#framing.moved(this.#framing.onFilm(place));
    return this.#owner.pick(x_px, y_px);
  }

  /**
   * The viewer's keys work wherever the focus is, since a click on a button leaves it there.
   * @param {KeyboardEvent} event
   */
  #key = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || !isForThePage(event)) return;
    const action = this.#actionOf(event);
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    act(action)();
  };

  /**
   * @param {KeyboardEvent} event
   * @returns {(() => unknown) | undefined}
   */
  #actionOf(event) {
    const { key, shiftKey, target } = event;
    const [isOnStage, arrow] = [target === this.stage, ARROWS[key]];
    if (arrow && !(target instanceof Element && target.matches(TAKES_ARROWS))) {
      const [x, y] = arrow;
      if (this.#targets.chosen()?.move) return () => this.#nudge(x, y, shiftKey ? 10 : 1);
      if (isOnStage) return () => this.#pan(-PAN_STEP_PX * x, -PAN_STEP_PX * y);
    }
    if (key === "Escape" && this.#gestures.isDragging) return () => this.#gestures.cancel();
    if (key === "Enter" && isOnStage && this.#owner.scene().picking)
      return () => this.#pick(this.#middle());
    /** @type {Record<string, () => void>} */
    const others = {
      "+": () => this.zoom(ZOOM_STEP),
      "=": () => this.zoom(ZOOM_STEP),
      "-": () => this.zoom(1 / ZOOM_STEP),
      0: () => this.fit(),
      i: () => this.setLook({ invert: !this.look.invert }),
    };
    return others[key.toLowerCase()];
  }

  /**
   * Moves what is chosen by some of the film's pixels, in a direction on the screen.
   * @param {number} right
   * @param {number} down
   * @param {number} pixels
   */
  #nudge(right, down, pixels) {
    const [target, step] = [this.#targets.chosen(), pixels * this.#framing.zoom];
    const [from, to] = [new DOMPoint(), new DOMPoint(right * step, down * step)];
    return target?.move?.(
      this.#framing.onFilm(from),
      this.#framing.onFilm(to),
      `nudge ${target.name}`,
    );
  }
}
