// How far the files that are being added have come, and which of them a reload has cut off.

import { hasEnded, noteActivity } from "../access/sign-in.js";
import { button } from "../common/controls.js";
import { ask } from "../common/dialogs.js";
import { html, nothing, update } from "../common/ui.js";
import { counted, percent } from "../common/words.js";

const UNFINISHED = "unfinishedFiles";

/** @type {Set<Progress>} */
const running = new Set();

export const isUploading = () => running.size > 0;

function remember() {
  if (hasEnded()) return;
  const names = [...running].flatMap(({ unfinished }) => [...unfinished].map(({ name }) => name));
  if (names.length) sessionStorage.setItem(UNFINISHED, JSON.stringify(names));
  else sessionStorage.removeItem(UNFINISHED);
}

/** Of one drop. */
export class Progress {
  #stopper = new AbortController();
  #files;
  /** @type {{ file: File, sent: number } | null} */
  #current = null;

  /** @param {File[]} files */
  constructor(files) {
    this.#files = files;
    this.unfinished = new Set(files);
    running.add(this);
    remember();
  }

  /** Aborted when a person stops the drop. */
  get signal() {
    return this.#stopper.signal;
  }

  /**
   * @param {File} file
   * @param {number} sent The share of its bytes.
   */
  show(file, sent) {
    this.#current = { file, sent };
    noteActivity();
    update();
  }

  /** @param {boolean} isFinished Otherwise the file waits for a person's answer. */
  hide(isFinished) {
    if (this.#current && isFinished) this.unfinished.delete(this.#current.file);
    this.#current = null;
    remember();
    update();
  }

  end() {
    running.delete(this);
    remember();
    update();
  }

  view() {
    if (!this.#current) return nothing;
    const { file, sent } = this.#current;
    const [place, count] = [this.#files.indexOf(file), this.#files.length];
    const step = sent < 1 ? `${percent(sent)} sent` : "analysing";
    return html`<div class="toast">
      <label>
        <span>Adding ${file.name} (${place + 1} of ${count}): ${step}</span>
        <progress max=${count} value=${place + sent}></progress>
      </label>
      ${button("Stop", () => this.#stopper.abort())}
    </div>`;
  }
}

export const progressView = () => [...running].map((progress) => progress.view());

export function reportInterrupted() {
  /** @type {string[]} */
  const names = JSON.parse(sessionStorage.getItem(UNFINISHED) ?? "[]");
  remember();
  if (!names.length) return;
  const view = () =>
    html`<p>The page was left before it had finished with ${counted(names.length, "file")}:</p>
      <p class="note file-names" tabindex="0">${names.join(", ")}</p>
      <p>Add them again. Any that did arrive will not be stored twice.</p>`;
  ask("Adding files was cut short", view, ["Close"]);
}
