// The panels beside a case's film, and their tabs. A new panel needs only its line here.

import { act, html, update } from "../common/ui.js";
import { stepped } from "../viewer/keys.js";
import { comparePanel } from "./compare.js";
import { diagnosisPanel } from "./diagnosis.js";
import { extractionPanel } from "./extraction.js";
import { historyPanel } from "./history.js";
import { measurementsPanel } from "./measurements.js";
import { photosPanel } from "./photos.js";
import { pointsPanel } from "./points.js";

/** @import { Review } from "../case/review.js" */
/** @import { Scene } from "../viewer/scene.js" */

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

export class Panels {
  #review;
  /**
   * Each is made when it is first opened, and keeps its state while another is.
   * @type {Record<string, Panel>}
   */
  #made = {};

  /**
   * @param {Review} review
   * @param {string} name Of the one that is open.
   */
  constructor(review, name) {
    this.#review = review;
    this.name = name;
  }

  /** @returns {Panel} */
  get current() {
    this.#made[this.name] ??= PANELS[this.name](this.#review);
    return this.#made[this.name];
  }

  /** @param {string} name */
  open(name) {
    this.name = name;
  }

  leave() {
    for (const panel of Object.values(this.#made)) panel.leave?.();
  }

  tabs() {
    const names = Object.keys(PANELS);
    /** @param {KeyboardEvent} event */
    const onKey = async ({ key, currentTarget }) => {
      const step = { ArrowRight: 1, ArrowLeft: -1 }[key];
      if (!step) return;
      this.open(stepped(names, this.name, step) ?? this.name);
      await update();
      const tabs = /** @type {HTMLElement} */ (currentTarget).querySelectorAll("button");
      tabs[names.indexOf(this.name)].focus();
    };
    /** @param {string} name */
    const tab = (name) =>
      html`<button
        type="button"
        role="tab"
        aria-selected=${name === this.name}
        tabindex=${name === this.name ? 0 : -1}
        @click=${act(() => this.open(name))}
      >
        ${name}
      </button>`;
    return html`<div class="tabs" role="tablist" aria-label="Panels" @keydown=${onKey}>
      ${names.map(tab)}
    </div>`;
  }
}
