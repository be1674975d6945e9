// The case as saving would make it. The server works it out by the code that saves it: a few
// measurements at every step of a drag, and all the rest once the edits have paused.

import { call } from "../common/api.js";
import { resource } from "../common/resource.js";
import { update } from "../common/ui.js";
import { completed } from "./work.js";

/** @import { ApiError } from "../common/api.js" */
/** @import { Analysis, CaseEditsInput, CaseView } from "../openapi.js" */
/** @import { Work } from "./work.js" */

const PAUSE_MS = 150;
/** Old values are marked after this long. Any sooner, they would flicker at every key. */
const LATE_MS = 500;
/** An outage is shown at once, and `resource` tries again. */
const ONCE = { attempts: 1 };

/** @typedef {{ case_id: string, base_revision: number, edits: CaseEditsInput }} Trial */

export class Preview {
  /** @type {CaseView} */
  view;
  /** Whether `view` lags the edits. */
  stale = false;
  /** Whether it has lagged them for long enough to be noticed, or cannot follow them. */
  late = false;
  /** @type {ApiError | undefined} */
  error;
  #work;
  /** @type {ReturnType<Preview["newTrials"]> | undefined} */
  #trials;
  #lateTimer = 0;

  /** @param {Work} work */
  constructor(work) {
    this.#work = work;
    this.view = work.view;
  }

  /** What has been asked and answered since the edits began, on one saved revision. */
  newTrials() {
    const base = this.#work.view;
    const trials = {
      base,
      /** @type {Trial | undefined} */
      paused: undefined,
      latest: "",
      timer: 0,
      currentAt: performance.now(),
      measuredAt: 0,
      whole: resource(async (/** @type {Trial} */ trial) =>
        completed(await call("POST /v1/cases/{case_id}:preview", trial, ONCE), base),
      ),
      quick: resource(async (/** @type {Trial & { film_id: string, codes: string[] }} */ trial) => {
        const analysis = await call(
          "POST /v1/cases/{case_id}/films/{film_id}:measure",
          trial,
          ONCE,
        );
        trials.measuredAt = performance.now();
        return { filmId: trial.film_id, analysis };
      }),
    };
    return trials;
  }

  /** For when the same edits would now give another result. */
  askAgain() {
    this.#trials = undefined;
  }

  /**
   * Brings it up to date as far as the answers allow, and asks for what is lacking.
   * @param {string | undefined} filmId The film that is shown.
   * @param {string[]} codes The measurements that are in sight.
   */
  follow(filmId, codes) {
    const { view: base, request: edits } = this.#work;
    clearTimeout(this.#lateTimer);
    if (Object.keys(edits).length === 0) {
      Object.assign(this, { view: base, stale: false, late: false, error: undefined });
      this.#trials = undefined;
      return;
    }
    if (this.#trials?.base !== base) this.#trials = this.newTrials();
    const trials = this.#trials;
    const trial = { case_id: base.case.id, base_revision: base.case.revision, edits };
    const key = JSON.stringify(trial);
    if (key !== trials.latest) {
      if (!this.stale) trials.currentAt = performance.now();
      trials.latest = key;
      clearTimeout(trials.timer);
      trials.timer = setTimeout(() => {
        trials.paused = trial;
        update();
      }, PAUSE_MS);
    }

    const whole = trials.paused && trials.whole(trials.paused);
    const hasPaused = JSON.stringify(trials.paused) === key;
    this.view = whole?.value ?? base;
    this.stale = !hasPaused || !whole || whole.stale;
    this.error = hasPaused ? whole?.error : undefined;
    if (this.stale && filmId && !this.error) {
      const { value } = trials.quick({ ...trial, film_id: filmId, codes });
      if (value?.filmId === filmId) this.view = withQuick(this.view, base, filmId, value.analysis);
    }

    const followedAt = Math.max(trials.currentAt, codes.length ? trials.measuredAt : 0);
    this.late = this.stale && (Boolean(this.error) || performance.now() - followedAt >= LATE_MS);
    if (this.stale && !this.late) this.#lateTimer = setTimeout(update, LATE_MS);
  }
}

/**
 * @template {{ code: string }} Item
 * @param {Item[]} items
 * @param {Item[]} newer Each takes the place of the one with its code, or else comes last.
 */
export const replaced = (items, newer) => [
  ...new Map([...items, ...newer].map((item) => [item.code, item])).values(),
];

/**
 * @param {CaseView} view
 * @param {CaseView} base What the quick answer's points and outlines differ from.
 * @param {string} filmId
 * @param {Analysis} quick
 * @returns {CaseView}
 */
function withQuick(view, base, filmId, quick) {
  const saved = base.case.films.find(({ image }) => image.id === filmId)?.analysis;
  const asked = new Set([...quick.measurements, ...quick.omitted].map(({ code }) => code));
  const isOther = (/** @type {{ code: string }} */ { code }) => !asked.has(code);
  const films = view.case.films.map((film) => {
    if (film.image.id !== filmId || !saved) return film;
    const analysis = {
      ...film.analysis,
      measurements: [...film.analysis.measurements.filter(isOther), ...quick.measurements],
      omitted: [...film.analysis.omitted.filter(isOther), ...quick.omitted],
      landmarks: replaced(saved.landmarks, quick.landmarks),
      outlines: replaced(saved.outlines, quick.outlines),
      profile: quick.profile.length ? quick.profile : saved.profile,
    };
    return { ...film, analysis };
  });
  return { ...view, case: { ...view.case, films } };
}
