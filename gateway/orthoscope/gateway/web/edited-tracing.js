// A film's points and outlines as they are drawn. What a person placed is taken from the edits
// themselves, so it never waits for the server. The rest follows it, and comes from the preview.
import { replaced } from "./preview.js";
/** @import { Nodes } from "./edits.js" */
/** @import { CaseFilm, Landmark, Outline } from "./openapi.js" */
/** @import { Work } from "./work.js" */

/**
 * @template {{ code: string, origin: string }} Part
 * @param {Work} work
 * @param {CaseFilm} shown
 * @param {string} kind The second part of its edits' names.
 * @param {(film: CaseFilm) => { now: Part[], models: Part[] }} partsOf
 * @param {(code: string, value: unknown, before?: Part) => Part | undefined} placed
 */
function edited(work, shown, kind, partsOf, placed) {
  const saved = work.saved.films.find(({ image }) => image.id === shown.image.id) ?? shown;
  const prefix = `${shown.image.id}/${kind}/`;
  const isPlaced = (/** @type {Part} */ part) => part.origin === "ORIGIN_PLACED";
  const { now, models } = partsOf(saved);
  const following = partsOf(shown).now.filter((part) => !isPlaced(part));
  /** @type {Map<string, Part | undefined>} */
  const parts = new Map(
    replaced(now, [...following, ...now.filter(isPlaced)]).map((part) => [part.code, part]),
  );
  for (const [name, { value }] of Object.entries(work.draft.changes)) {
    if (!name.startsWith(prefix)) continue;
    const code = name.slice(prefix.length);
    const unplaced = [...following, ...models].find((part) => part.code === code);
    parts.set(code, value === null ? unplaced : placed(code, value, parts.get(code) ?? unplaced));
  }
  return [...parts.values()].filter((part) => part !== undefined);
}

/**
 * @param {Work} work
 * @param {CaseFilm} shown
 * @returns {Landmark[]}
 */
export const editedPoints = (work, shown) =>
  edited(
    work,
    shown,
    "point",
    (film) => ({ now: film.analysis.landmarks, models: film.detection?.landmarks ?? [] }),
    (code, place) => {
      const [x_px, y_px] = /** @type {number[]} */ (place);
      return /** @type {Landmark} */ ({ code, x_px, y_px, origin: "ORIGIN_PLACED" });
    },
  );

/**
 * @param {Work} work
 * @param {CaseFilm} shown
 * @returns {Outline[]}
 */
export const editedOutlines = (work, shown) =>
  edited(
    work,
    shown,
    "outline",
    (film) => ({ now: film.analysis.outlines, models: film.detection?.outlines ?? [] }),
    (code, nodes, before) => {
      if (nodes === "removed") return undefined;
      const { x_px, y_px } = /** @type {Nodes} */ (nodes);
      const closed = before?.closed ?? false;
      return /** @type {Outline} */ ({
        code,
        x_px,
        y_px,
        closed,
        origin: "ORIGIN_PLACED",
        doubtful: false,
      });
    },
  );
