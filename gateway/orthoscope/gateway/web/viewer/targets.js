// What a pointer or an arrow key takes hold of: a point, or a node of an outline.

import { apart, nearestOn, nodesOf, sharesOfPull } from "./curves.js";
import { handles } from "./marks.js";

/** @import { Framing } from "./framing.js" */
/** @import { Outline } from "../openapi.js" */
/** @import { Gesture, Handle, Owner, Pixel } from "./scene.js" */

/** A dragged node takes its neighbours along, this far on the screen. Zoomed in, it goes alone. */
const PULL_PX = 45;
/** The chosen point wins over a neighbour that is nearer by less than this. */
const FAVOUR_PX = 3;

/**
 * @typedef {object} Target
 * @property {string} name
 * @property {Pixel} pixel
 * @property {() => unknown} choose
 * @property {(from: Pixel, to: Pixel, gesture: Gesture) => unknown} [move] From where it was when
 *   it was taken hold of. One that may not be moved has none.
 */

export class Targets {
  #owner;
  #framing;

  /**
   * @param {Owner} owner
   * @param {Framing} framing
   */
  constructor(owner, framing) {
    this.#owner = owner;
    this.#framing = framing;
  }

  /** @returns {Target | undefined} */
  chosen() {
    const { points, selected, outlines, chosenNode } = this.#owner.scene();
    const outline = outlines?.find(({ code }) => code === chosenNode?.code);
    if (outline && chosenNode && chosenNode.index < outline.x_px.length)
      return this.#node(outline, chosenNode.index, 1);
    const point = points.find(({ code }) => code === selected);
    return point && this.#point(point);
  }

  /**
   * An outline is chosen first and dragged only then, since most of the film is near one.
   * @param {DOMPoint} place On the stage.
   * @param {number} reach
   * @param {boolean} withOutlines Whether those that are not chosen are in sight.
   * @returns {Target | undefined}
   */
  at(place, reach, withOutlines) {
    const scene = this.#owner.scene();
    const { onStage } = this.#framing;
    const near = (this.#owner.outlineEditor ? (scene.outlines ?? []) : [])
      .map((outline) => ({
        outline,
        ...nearestOn(nodesOf(outline).map(onStage), outline.closed, place),
      }))
      .filter(({ distance }) => distance <= reach)
      .sort((a, b) => a.distance - b.distance);
    const chosen = near.find(({ outline }) => outline.code === scene.chosenNode?.code);
    if (chosen) return this.#node(chosen.outline, chosen.index, PULL_PX);

    const distance = (/** @type {Handle} */ point) =>
      apart(onStage(point), place) - (point.code === scene.selected ? FAVOUR_PX : 0);
    const [point] = handles(scene)
      .filter((each) => distance(each) <= reach)
      .sort((a, b) => distance(a) - distance(b));
    if (point) return this.#point(point);
    if (!withOutlines || !near.length) return undefined;
    return { ...this.#node(near[0].outline, near[0].index, PULL_PX), move: undefined };
  }

  /**
   * @param {Handle} point
   * @returns {Target}
   */
  #point(point) {
    const owner = this.#owner;
    /** @type {Target["move"]} */
    const move = (from, to, gesture) => {
      const { x_px, y_px } = this.#framing.moved(point, from, to);
      return owner.move(point.code, x_px, y_px, gesture);
    };
    const choose = () => owner.select(point.code);
    return {
      name: point.code,
      pixel: point,
      choose,
      move: owner.scene().editable ? move : undefined,
    };
  }

  /**
   * @param {Outline} outline
   * @param {number} index
   * @param {number} pull How far along the outline, on the screen, other nodes go with it.
   * @returns {Target}
   */
  #node(outline, index, pull) {
    const [{ code, closed }, nodes] = [outline, nodesOf(outline)];
    const editor = this.#owner.outlineEditor;
    const shares = sharesOfPull(nodes.map(this.#framing.onStage), closed, index, pull);
    /** @type {Target["move"]} */
    const move = (from, to, gesture) => {
      const moved = nodes.map((node, i) =>
        shares[i] ? this.#framing.moved(node, from, to, shares[i]) : node,
      );
      return editor?.reshape(code, moved, gesture);
    };
    return {
      name: `${code} ${index}`,
      pixel: nodes[index],
      choose: () => editor?.choose({ code, index }),
      move: this.#owner.scene().editable ? move : undefined,
    };
  }
}
