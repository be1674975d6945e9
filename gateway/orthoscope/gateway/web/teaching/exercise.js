// A student's exercise: tracing alone, revising beside the model, and the scores.

import { call, hasCode, picture } from "../common/api.js";
import { button, table } from "../common/controls.js";
import { landmarkDefinition } from "../common/definitions.js";
import { ask } from "../common/dialogs.js";
import { Draft } from "../common/drafts.js";
import { may } from "../common/state.js";
import { act, html, nothing } from "../common/ui.js";
import { amount } from "../common/words.js";
import { historyButtons, keysButton, listenForKeys, stepped } from "../viewer/keys.js";
import { Viewer } from "../viewer/viewer.js";
import { ownScores } from "./scores.js";

/** @import { Attempt, Exercise, Film, Landmark } from "../openapi.js" */
/** @import { Gesture, Handle, Scene } from "../viewer/scene.js" */
/** @import { Page } from "../common/state.js" */

/** @type {Record<string, { step: string, advice: string }>} */
const STAGES = {
  STAGE_UNAIDED: {
    step: "1 of 2: trace alone",
    advice: "Place each point. The model's stay hidden until you submit.",
  },
  STAGE_ASSISTED: {
    step: "2 of 2: with the model",
    advice:
      "The model's points are pink. It is often right, and not always. Keep yours, move it, or take the model's.",
  },
  STAGE_DONE: {
    step: "Finished",
    advice: "Your points are green, the model's pink and the instructor's yellow.",
  },
};
const ATTEMPT = "GET /v1/exercises/{exercise_id}/attempt";

/** @type {(id: string, stage: string) => string} */
export const draftName = (id, stage) => `${id}/${stage}`;

/**
 * Drops what can no longer be submitted, as after another tab has submitted that tracing.
 * @param {Exercise} exercise
 */
export function dropDrafts({ id, stage, film_deleted }) {
  for (const each of Object.keys(STAGES)) {
    if (film_deleted || each !== stage) new Draft(draftName(id, each)).clear();
  }
}

/** @type {(points: Handle[], code: string) => Handle | undefined} */
const find = (points, code) => points.find((point) => point.code === code);
/** @type {(points: Landmark[], kind: string) => Handle[]} */
const ghosts = (points, kind) => points.map(({ x_px, y_px, code }) => ({ x_px, y_px, code, kind }));

/**
 * @param {string} exercise_id
 * @returns {Promise<Page>}
 */
export async function exercisePage(exercise_id) {
  const attempt = await call(ATTEMPT, { exercise_id });
  const { title, film, film_deleted } = attempt.exercise;
  dropDrafts(attempt.exercise);
  if (film && !film_deleted) {
    const url = await picture("GET /v1/exercises/{exercise_id}/image", { exercise_id });
    return new Tracing(attempt, film, url);
  }
  const left = attempt.results ? "Your scores stay." : "It can no longer be done.";
  return {
    view: () =>
      html`<div class="sheet results" tabindex="0">
        <h1>${title}</h1>
        <p>This exercise's film has been deleted. ${left}</p>
        ${ownScores(attempt.results)}
      </div>`,
  };
}

/** The page of an exercise that has its film. It is also its viewer's owner. */
class Tracing {
  #attempt;
  #draft;
  #viewer;
  #selected = "";

  /**
   * @param {Attempt} attempt
   * @param {Film} film
   * @param {string} url
   */
  constructor(attempt, film, url) {
    this.#attempt = attempt;
    this.#draft = this.#draftOfStage();
    this.select("");
    this.#viewer = new Viewer(this, () => this.#tools());
    this.#viewer.show(
      url,
      { ...film, negative: false },
      attempt.exercise.calibration?.pixel_aspect,
    );
    const step = (/** @type {number} */ by) => () =>
      this.#goTo(stepped(this.#codes, this.#selected, by) ?? "");
    const history = { undo: () => this.#draft.undo(), redo: () => this.#draft.redo() };
    const keys = { t: () => this.#takeModels(), n: step(1), "]": step(1), "[": step(-1) };
    this.leave = listenForKeys(history, keys);
  }

  /** @returns {Draft<[number, number]>} */
  #draftOfStage() {
    return new Draft(draftName(this.#attempt.exercise.id, this.#stage));
  }

  get #stage() {
    return this.#attempt.exercise.stage;
  }

  get #codes() {
    return this.#attempt.exercise.landmark_codes;
  }

  get #editable() {
    return this.#stage !== "STAGE_DONE";
  }

  /** @returns {Handle[]} */
  get #points() {
    const submitted = this.#editable ? this.#attempt.unaided : this.#attempt.assisted;
    return this.#codes.flatMap((code) => {
      const moved = this.#draft.changes[code];
      return moved ? { code, x_px: moved[0], y_px: moved[1] } : (find(submitted, code) ?? []);
    });
  }

  /** @returns {Scene} */
  scene() {
    const { detected, reference } = this.#attempt;
    const [points, selected, editable] = [this.#points, this.#selected, this.#editable];
    const picking = Boolean(selected) && !find(points, selected);
    return {
      points,
      selected,
      picking,
      editable,
      fitWhole: this.#stage === "STAGE_UNAIDED",
      ghosts: [...ghosts(detected, "other"), ...ghosts(reference, "reference")],
      links: (editable ? detected : reference).map((other) => [
        other,
        find(points, other.code) ?? other,
      ]),
      hint: picking ? `Click where ${landmarkDefinition(selected).name} lies.` : "",
    };
  }

  /** @param {string} code With none, the first point that is still to be placed. */
  select(code) {
    const points = this.#points;
    this.#selected = code || (this.#codes.find((each) => !find(points, each)) ?? "");
  }

  /**
   * @param {string} code
   * @param {number} x
   * @param {number} y
   * @param {Gesture} [gesture]
   */
  move(code, x, y, gesture) {
    this.#draft.set({ [code]: [x, y] }, gesture);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  pick(x, y) {
    this.move(this.#selected, x, y);
    this.select("");
  }

  /** @param {Gesture} gesture */
  cancel(gesture) {
    this.#draft.cancel(gesture);
  }

  /** @param {string} code */
  #goTo(code) {
    this.select(code);
    const point = find(this.#points, code);
    if (point) this.#viewer.reveal(point);
    this.#viewer.stage.focus({ preventScroll: true });
  }

  #takeModels() {
    const point = find(this.#attempt.detected, this.#selected);
    if (point && this.#editable) this.move(point.code, point.x_px, point.y_px);
  }

  async #submit() {
    const warning = () => html`<p>It cannot be changed afterwards.</p>`;
    if ((await ask("Submit this tracing?", warning, ["Submit", "Not yet"])) !== "Submit") return;
    const exercise_id = this.#attempt.exercise.id;
    const landmarks = this.#points.map(({ code, x_px, y_px }) => ({ code, x_px, y_px }));
    const request = { exercise_id, stage: this.#stage, landmarks };
    try {
      this.#attempt = await call("POST /v1/exercises/{exercise_id}:submit", request);
    } catch (error) {
      // Another tab was first, or the film is gone. The page then shows how things stand.
      if (hasCode(error, "CONFLICT")) dispatchEvent(new HashChangeEvent("hashchange"));
      throw error;
    }
    dropDrafts(this.#attempt.exercise);
    this.#draft = this.#draftOfStage();
    this.#selected = "";
    this.#viewer.fit();
  }

  /** @param {Handle} mine */
  #fromTheModel(mine) {
    const { detected, exercise } = this.#attempt;
    const { mm_per_px = 0, pixel_aspect = 1 } = exercise.calibration ?? {};
    const { x_px, y_px } = find(detected, mine.code) ?? mine;
    return amount(
      Math.hypot(mine.x_px - x_px, (mine.y_px - y_px) * pixel_aspect) * mm_per_px,
      "mm",
    );
  }

  /** @param {Handle} [point] */
  #stateOf(point) {
    if (!point) return html`<span class="note">To place</span>`;
    if (this.#stage === "STAGE_UNAIDED") return html`<span class="placed">Placed</span>`;
    const isChanged = this.#draft.changes[point.code];
    return html`${isChanged ? html`<span class="placed">Changed</span>` : nothing}
    ${this.#fromTheModel(point)}`;
  }

  #pointsTable() {
    const points = this.#points;
    const rows = this.#codes.map(
      (code) =>
        html`<tr
          class="choosable ${code === this.#selected ? "chosen" : ""}"
          @click=${act(() => this.#goTo(code))}
        >
          <td>
            <button type="button" class="plain">
              <b>${code}</b> ${landmarkDefinition(code).name}
            </button>
          </td>
          <td class="figure">${this.#stateOf(find(points, code))}</td>
        </tr>`,
    );
    return table(
      ["Point", this.#stage === "STAGE_ASSISTED" ? ">From the model's" : ">State"],
      rows,
    );
  }

  #tools() {
    return [this.#editable ? historyButtons(this.#draft) : nothing, keysButton()];
  }

  #card() {
    const [code, draft] = [this.#selected, this.#draft];
    if (!code) return nothing;
    const choices = html`<div class="row">
      ${button("Take the model's (T)", () => this.#takeModels())}
      ${button("Keep my first", () => draft.set({ [code]: undefined }), { disabled: !draft.changes[code] })}
    </div>`;
    return html`<section class="card" aria-label="The chosen point">
      <h2>${code} · ${landmarkDefinition(code).name}</h2>
      <p>${landmarkDefinition(code).definition}</p>
      ${this.#stage === "STAGE_ASSISTED" ? choices : nothing}
    </section>`;
  }

  view() {
    const { step, advice } = STAGES[this.#stage];
    const [placed, wanted] = [this.#points.length, this.#codes.length];
    const disabled = placed < wanted;
    const submit = button("Submit", () => this.#submit(), { kind: "main", disabled });
    const count = html`<p class="note">${placed} of ${wanted} placed</p>`;
    const uncounted = html`<p class="note">
      You are an instructor, so your attempt is not counted in the class's results.
    </p>`;
    this.#viewer.draw();
    return html`<div class="workspace">
      <div class="bar exercise-bar">
        <h1>${this.#attempt.exercise.title}</h1>
        <div class="row grow">
          <span class="badge grow-after">${step}</span>
          ${this.#editable ? submit : nothing}
        </div>
      </div>
      ${this.#viewer.element}
      <aside aria-label="Exercise">
        <div class="panel" tabindex="0">
          <p>${advice}</p>
          ${this.#stage === "STAGE_UNAIDED" ? count : nothing} ${may("teach") ? uncounted : nothing}
          ${this.#editable ? this.#pointsTable() : ownScores(this.#attempt.results)}
        </div>
        <div class="card-holder">${this.#card()}</div>
      </aside>
    </div>`;
  }
}
