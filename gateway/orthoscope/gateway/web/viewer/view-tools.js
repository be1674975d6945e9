// The controls above the film that change how it is seen, and never the tracing.

import { button, valueIn } from "../common/controls.js";
import { HALF, SUN } from "../common/icons.js";
import { html } from "../common/ui.js";

/** @import { Viewer } from "./viewer.js" */

export const ZOOM_STEP = 1.25;

/** @param {Viewer} viewer */
export function viewTools(viewer) {
  const { look } = viewer;
  /** @type {(label: string, name: "invert" | "lines" | "outlines" | "labels" | "radii") => unknown} */
  const toggle = (label, name) =>
    button(label, () => viewer.setLook({ [name]: !look[name] }), { pressed: look[name] });
  /** @type {(sign: unknown, label: string, name: "brightness" | "contrast") => unknown} */
  const slider = (sign, label, name) => {
    const slide = (/** @type {Event} */ event) =>
      viewer.setLook({ [name]: Number(valueIn(event)) });
    return html`<label class="slider" title=${label}>
      ${sign}
      <input
        type="range"
        min="0.4"
        max="2.5"
        step="0.05"
        .value=${String(look[name])}
        aria-label=${label}
        @input=${slide}
      />
    </label>`;
  };
  return html`
    <div class="joined">
      ${button("−", () => viewer.zoom(1 / ZOOM_STEP), { name: "Zoom out" })}
      ${button("Fit", () => viewer.fit(viewer.isFitted), { title: "The tracing, then the whole film" })}
      ${button("+", () => viewer.zoom(ZOOM_STEP), { name: "Zoom in" })}
    </div>
    ${slider(SUN, "Brightness", "brightness")} ${slider(HALF, "Contrast", "contrast")}
    ${toggle("Invert", "invert")}
    <button type="button" class="view-button" popovertarget="view-menu">View ▾</button>
    <div class="menu" id="view-menu" popover>
      ${toggle("Outlines", "outlines")} ${toggle("Lines", "lines")} ${toggle("Names", "labels")}
      ${toggle("Every 95% radius", "radii")}
      <hr />
      ${button("Turn", () => viewer.turn(new DOMMatrix().rotate(90)))}
      ${button("Mirror", () => viewer.turn(new DOMMatrix().flipX()))}
    </div>
  `;
}
