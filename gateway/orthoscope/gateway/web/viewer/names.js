// Where the points' names go on the stage, so that they cover as little as may be.

/** @import { Place } from "./curves.js" */

/** @typedef {Place & { halfWidth: number, halfHeight: number }} Box */

/** Where a point's name may go, the best first. */
const SIDES = [
  { x: 1, y: -1 },
  { x: -1, y: -1 },
  { x: 1, y: 1 },
  { x: -1, y: 1 },
  { x: 0, y: -1.3 },
  { x: 0, y: 1.3 },
  { x: 1.2, y: 0 },
  { x: -1.2, y: 0 },
];

/** Boxes further apart than this do not crowd each other. */
const NEAR_PX = 25;

/**
 * It is negative where they overlap.
 * @type {(a: Box, b: Box) => number}
 */
const gap = (a, b) =>
  Math.max(
    Math.abs(a.x - b.x) - a.halfWidth - b.halfWidth,
    Math.abs(a.y - b.y) - a.halfHeight - b.halfHeight,
  );

/**
 * @param {Box} box
 * @param {Box[]} others
 */
function crowding(box, others) {
  let sum = 0;
  for (const other of others) {
    const between = gap(box, other);
    if (between < NEAR_PX) sum += Math.exp(-between / 5);
  }
  return sum;
}

/**
 * Each name goes to the side of its point that is furthest from other points and names. One that
 * would still cover another has no place, unless it is needed. Zooming in makes room for it.
 * @param {{ text: string, place: Place, isNeeded: boolean }[]} names
 * @param {Place[]} others Points that have no name.
 */
export function placeNames(names, others) {
  const points = [...names.map(({ place }) => place), ...others];
  const taken = points.map(({ x, y }) => ({ x, y, halfWidth: 4, halfHeight: 4 }));
  /** @type {Map<object, Box>} */
  const placed = new Map();
  for (const name of names.toSorted((a, b) => Number(b.isNeeded) - Number(a.isNeeded))) {
    const [halfWidth, halfHeight] = [3.6 * name.text.length + 1, 6];
    const choices = SIDES.map((side) => {
      const x = name.place.x + side.x * (halfWidth + 3);
      const box = { x, y: name.place.y + side.y * (halfHeight + 3), halfWidth, halfHeight };
      return { box, cost: crowding(box, taken) };
    });
    const { box } = choices.reduce((best, next) => (next.cost < best.cost - 0.05 ? next : best));
    if (!name.isNeeded && taken.some((other) => gap(box, other) < -2)) continue;
    taken.push(box);
    placed.set(name, box);
  }
  return names.map((name) => placed.get(name));
}
