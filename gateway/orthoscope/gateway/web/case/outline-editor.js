// Choosing and reshaping a case's outlines, with the chosen one's card and the list of them all.

import { button, table } from "../common/controls.js";
import { outlineDefinition } from "../common/definitions.js";
import { catalogue } from "../common/state.js";
import { act, html, nothing } from "../common/ui.js";
import { nodesOf } from "../viewer/curves.js";
import { stepped } from "../viewer/keys.js";
import { editsOf } from "./edited-tracing.js";

/** @import { Nodes } from "./edits.js" */
/** @import { Outline } from "../openapi.js" */
/** @import { TracingEditor } from "./tracing-editor.js" */
/** @import { Gesture, NodeChoice, Pixel } from "../viewer/scene.js" */

/** Each state's tone, its word in the list, and its sentence on the card. */
const STATES = {
  traced: ["detected", "Traced", "Traced by the model."],
  doubtful: ["review", "Doubtful", "The model may well be wrong here, so it is dashed."],
  reshaped: ["placed", "By a person", "Reshaped or confirmed by a person."],
  removed: ["note", "Left out", "Left out by a person, with the points that it gives."],
};

/** @param {Outline} [outline] */
function stateOf(outline) {
  if (!outline) return STATES.removed;
  if (outline.origin === "ORIGIN_PLACED") return STATES.reshaped;
  return outline.doubtful ? STATES.doubtful : STATES.traced;
}

export class OutlineEditor {
  /** @type {NodeChoice | undefined} */
  chosen;
  #tracing;

  /** @param {TracingEditor} tracing */
  constructor(tracing) {
    this.#tracing = tracing;
  }

  /** Those that the model or a person drew on this film, whether or not they are left out. */
  get #definitions() {
    const { film, outlines } = this.#tracing;
    const drawn = [...outlines, ...(film?.detection?.outlines ?? [])].map(({ code }) => code);
    return catalogue().outlines.filter(({ code }) => drawn.includes(code));
  }

  get #outline() {
    return this.#tracing.outlines.find(({ code }) => code === this.chosen?.code);
  }

  /** @param {string} code */
  #nameOf(code) {
    return `${this.#tracing.film?.image.id}/outline/${code}`;
  }

  /** @param {NodeChoice} node */
  choose(node) {
    this.#tracing.select("");
    this.chosen = node;
  }

  /** @param {NodeChoice} node */
  #goTo(node) {
    const { viewer } = this.#tracing;
    this.choose(node);
    const pixel = this.#outline && nodesOf(this.#outline)[node.index];
    if (pixel) viewer.reveal(pixel);
    viewer.stage.focus({ preventScroll: true });
  }

  /** @param {number} by */
  stepOutline(by) {
    const codes = this.#definitions.map(({ code }) => code);
    const code = stepped(codes, this.chosen?.code ?? "", by);
    if (code) this.#goTo({ code, index: 0 });
  }

  /** @param {number} by */
  stepNode(by) {
    const count = this.#outline?.x_px.length;
    if (!this.chosen || !count) return;
    this.#goTo({ code: this.chosen.code, index: (this.chosen.index + by + count) % count });
  }

  /**
   * @param {string} code
   * @param {Pixel[]} nodes
   * @param {Gesture} [gesture]
   */
  reshape(code, nodes, gesture) {
    const rows = { x_px: nodes.map(({ x_px }) => x_px), y_px: nodes.map(({ y_px }) => y_px) };
    this.#tracing.work.set({ [this.#nameOf(code)]: rows }, gesture);
  }

  /** Takes a doubtful outline as it is. */
  confirm() {
    const outline = this.#outline;
    if (outline?.doubtful) this.reshape(outline.code, nodesOf(outline));
  }

  giveBack() {
    if (this.chosen) this.#tracing.work.set({ [this.#nameOf(this.chosen.code)]: null });
  }

  /**
   * The edits that go with a change of a point. Each unsaved outline through it notes where it
   * was, so that the server can make the outline follow it from there.
   * @param {string} pointCode
   */
  editsToFollow(pointCode) {
    const { film, work, points } = this.#tracing;
    const point = points.find(({ code }) => code === pointCode);
    /** @type {Record<string, Nodes>} */
    const edits = {};
    if (!film || !point) return edits;
    for (const [code, edit] of editsOf(work, film, "outline")) {
      if (!edit || edit === "removed") continue;
      const { drawnWith = [], ...nodes } = /** @type {Nodes} */ (edit);
      const isNoted = drawnWith.some((noted) => noted.code === pointCode);
      if (isNoted || !outlineDefinition(code)?.landmark_codes.includes(pointCode)) continue;
      const was = { code: pointCode, x_px: point.x_px, y_px: point.y_px };
      edits[this.#nameOf(code)] = { ...nodes, drawnWith: [...drawnWith, was] };
    }
    return edits;
  }

  card() {
    const chosen = this.#definitions.find(({ code }) => code === this.chosen?.code);
    if (!chosen) return nothing;
    const [tone, , about] = stateOf(this.#outline);
    const { editable } = this.#tracing.work;
    return html`<section class="card" aria-label="The chosen outline">
      <h2>${chosen.name}</h2>
      <p>${chosen.definition} ${editable && this.#outline ? "Drag it to reshape it." : ""}</p>
      <div class="row">
        <span class="grow ${tone === "review" ? tone : "note"}">${about}</span>
        ${editable ? this.#actions(chosen.code) : nothing}
      </div>
    </section>`;
  }

  /** @param {string} code */
  #actions(code) {
    const { work, film } = this.#tracing;
    const isModels = film?.detection?.outlines.some((outline) => outline.code === code);
    if (work.get(this.#nameOf(code))) {
      return button(isModels ? "Back to the model's" : "Remove", () => this.giveBack());
    }
    return [
      this.#outline?.doubtful ? button("Confirm", () => this.confirm()) : nothing,
      button("Leave out", () => work.set({ [this.#nameOf(code)]: "removed" })),
    ];
  }

  list() {
    const { outlines } = this.#tracing;
    const rows = this.#definitions.map(({ code, name }) => {
      const [tone, state] = stateOf(outlines.find((outline) => outline.code === code));
      return html`<tr
        class="choosable ${code === this.chosen?.code ? "chosen" : ""}"
        @click=${act(() => this.#goTo({ code, index: 0 }))}
      >
        <td><button type="button" class="plain">${name}</button></td>
        <td><span class=${tone}>${state}</span></td>
      </tr>`;
    });
    return rows.length ? table(["Outline", "State"], rows) : nothing;
  }
}
