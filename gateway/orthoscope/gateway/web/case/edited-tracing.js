// A film's points and outlines as they are drawn. What a person placed is taken from the edits
// themselves, so it never waits for the server. The rest follows it, and comes from the preview.

import { replaced } from "./preview.js";

/** @import { Nodes } from "./edits.js" */
/** @import { CaseFilm, Landmark, Outline } from "../openapi.js" */
/** @import { Work } from "./work.js" */

/** @param {Landmark | Outline} part */
const isPlaced = (part) => part.origin === "ORIGIN_PLACED";

/**
 * A film's unsaved edits of one kind, each as its code and its value.
 * @param {Work} work
 * @param {CaseFilm} film
 * @param {"point" | "outline"} kind
 * @returns {[string, unknown][]}
 */
export function editsOf(work, film, kind) {
  const prefix = `${film.image.id}/${kind}/`;
  return Object.entries(work.draft.changes)
    .filter(([name]) => name.startsWith(prefix))
    .map(([name, { value }]) => [name.slice(prefix.length), value]);
}

/**
 * @param {Work} work
 * @param {CaseFilm} shown
 * @returns {Landmark[]}
 */
export function editedPoints(work, shown) {
  const saved = work.saved.films.find(({ image }) => image.id === shown.image.id) ?? shown;
  const following = shown.analysis.landmarks.filter((point) => !isPlaced(point));
  const inPreview = new Set(shown.analysis.landmarks.map(({ code }) => code));
  const kept = saved.analysis.landmarks.filter(
    (point) => isPlaced(point) || inPreview.has(point.code),
  );
  /** @type {Map<string, Landmark | undefined>} */
  const points = new Map(
    replaced(kept, [...following, ...kept.filter(isPlaced)]).map((point) => [point.code, point]),
  );
  for (const [code, place] of editsOf(work, shown, "point")) {
    if (Array.isArray(place)) {
      const [x_px, y_px] = place;
      points.set(code, { code, x_px, y_px, origin: "ORIGIN_PLACED", needs_review: false });
    } else {
      const unplaced = [...following, ...(saved.detection?.landmarks ?? [])];
      points.set(
        code,
        unplaced.find((point) => point.code === code),
      );
    }
  }
  return [...points.values()].filter((point) => point !== undefined);
}

/**
 * Even a person's outline comes from the preview once a point on it has moved, as it follows that.
 * @param {Work} work
 * @param {CaseFilm} shown
 * @returns {Outline[]}
 */
export function editedOutlines(work, shown) {
  /** @type {Map<string, Outline | undefined>} */
  const outlines = new Map(shown.analysis.outlines.map((outline) => [outline.code, outline]));
  for (const [code, edit] of editsOf(work, shown, "outline")) {
    const value = /** @type {Nodes | "removed" | null} */ (edit);
    const previewed = outlines.get(code);
    const hasCaughtUp = previewed && isPlaced(previewed) === Boolean(value);
    const models = shown.detection?.outlines.find((outline) => outline.code === code);
    if (value === "removed") outlines.delete(code);
    else if (!value) outlines.set(code, hasCaughtUp ? previewed : models);
    else if (!(value.drawnWith && hasCaughtUp)) {
      const { x_px, y_px } = value;
      const closed = (previewed ?? models)?.closed ?? false;
      outlines.set(code, { code, x_px, y_px, closed, origin: "ORIGIN_PLACED", doubtful: false });
    }
  }
  return [...outlines.values()].filter((outline) => outline !== undefined);
}
