// Telling taps, drags, pans and pinches apart. Only a deliberate drag changes the tracing.

import { apart } from "./curves.js";

/** In the screen's pixels: how near a press must be, and how far it may stray and stay a tap. */
const POINTERS = {
  mouse: { reach: 11, slack: 3 },
  pen: { reach: 14, slack: 6 },
  touch: { reach: 24, slack: 12 },
};
const [MAIN_BUTTON, MIDDLE_BUTTON] = [0, 1];

/**
 * What lies under a press.
 * @typedef {object} Grip
 * @property {(at: DOMPoint) => void} tap
 * @property {(at: DOMPoint, gesture: object) => void} [drag] Without it, a drag pans.
 */

/**
 * Each place is on the screen.
 * @typedef {object} Surface
 * @property {(at: DOMPoint, reach: number) => Grip} grip
 * @property {(gesture: object) => void} cancel Takes back all that a drag did.
 * @property {(right: number, down: number) => void} pan
 * @property {(factor: number, about: DOMPoint) => void} zoom
 * @property {(at: DOMPoint | null, reach: number) => void} hover
 * @property {() => void} release
 */

/** @typedef {{ start: DOMPoint, slack: number, grip: Grip | null, moved: boolean }} Press */

/** @param {MouseEvent} event */
const placeOf = (event) => new DOMPoint(event.clientX, event.clientY);
/** @param {PointerEvent} event */
const kindOf = ({ pointerType }) =>
  POINTERS[pointerType === "touch" || pointerType === "pen" ? pointerType : "mouse"];

export class Gestures {
  #surface;
  /** @type {Map<number, DOMPoint>} */
  #pointers = new Map();
  /**
   * Of a lone pointer. What is left of a pinch has none, and only pans.
   * @type {Press | null}
   */
  #press = null;

  /**
   * @param {HTMLElement} element
   * @param {Surface} surface
   */
  constructor(element, surface) {
    this.#surface = surface;
    element.addEventListener("pointerdown", (event) => this.#down(event, element));
    element.addEventListener("pointermove", (event) => this.#move(event));
    element.addEventListener("pointerup", (event) => this.#up(event));
    element.addEventListener("pointercancel", (event) => this.#lose(event));
    element.addEventListener("lostpointercapture", (event) => this.#lose(event));
    element.addEventListener("pointerleave", () => surface.hover(null, 0));
    // Chromium would take a quick drag for a fling, and the next tap, on Save say, for its brake.
    element.addEventListener("touchmove", (event) => event.preventDefault(), { passive: false });
    element.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
  }

  get isPressed() {
    return this.#pointers.size > 0;
  }

  get isDragging() {
    return Boolean(this.#press?.moved && this.#press.grip?.drag);
  }

  /** Ends a press as if it had never been. */
  cancel() {
    if (this.#press && this.isDragging) this.#surface.cancel(this.#press);
    this.#press = null;
  }

  /**
   * @param {PointerEvent} event
   * @param {HTMLElement} element
   */
  #down(event, element) {
    if (event.button !== MAIN_BUTTON && event.button !== MIDDLE_BUTTON) return;
    const start = placeOf(event);
    // Two fingers never land at once, so the first may have begun what looked like a drag.
    this.cancel();
    if (!this.isPressed) {
      const { reach, slack } = kindOf(event);
      const grip = event.button === MAIN_BUTTON ? this.#surface.grip(start, reach) : null;
      this.#press = { start, slack, grip, moved: false };
    }
    element.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, start);
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const [at, before] = [placeOf(event), this.#pointers.get(event.pointerId)];
    if (event.pointerType !== "touch") this.#surface.hover(at, kindOf(event).reach);
    if (!before) return;
    const press = this.#press;
    if (press) press.moved ||= apart(at, press.start) > press.slack;
    if (press && !press.moved) return;
    this.#pointers.set(event.pointerId, at);
    const other = [...this.#pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (other) this.#pinch(before, at, other);
    else if (press?.grip?.drag) press.grip.drag(at, press);
    else this.#surface.pan(at.x - before.x, at.y - before.y);
  }

  /**
   * @param {DOMPoint} before
   * @param {DOMPoint} at
   * @param {DOMPoint} other The finger that has not moved.
   */
  #pinch(before, at, other) {
    const between = new DOMPoint((before.x + other.x) / 2, (before.y + other.y) / 2);
    this.#surface.zoom(apart(at, other) / (apart(before, other) || 1), between);
    this.#surface.pan((at.x - before.x) / 2, (at.y - before.y) / 2);
  }

  /** @param {PointerEvent} event */
  #up(event) {
    if (!this.#pointers.delete(event.pointerId)) return;
    const press = this.#press;
    this.#press = null;
    if (press && !press.moved) press.grip?.tap(press.start);
    this.#surface.release();
  }

  /**
   * The system took the pointer, as for a palm or a call.
   * @param {PointerEvent} event
   */
  #lose(event) {
    if (!this.#pointers.delete(event.pointerId)) return;
    this.cancel();
    this.#surface.release();
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    event.preventDefault();
    // A pinch on a touchpad comes as small turns of the wheel, with Ctrl.
    this.#surface.zoom(Math.exp(-event.deltaY / (event.ctrlKey ? 100 : 500)), placeOf(event));
  }
}
