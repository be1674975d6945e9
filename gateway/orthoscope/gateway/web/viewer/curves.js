// The smooth curve through an outline's nodes. Reports draw the same curve.

/** @import { Polyline } from "../openapi.js" */
/** @import { Pixel } from "./scene.js" */

/** @typedef {{ x: number, y: number }} Place */

/**
 * @param {Polyline} row
 * @returns {Pixel[]}
 */
export const nodesOf = ({ x_px, y_px }) => x_px.map((x, i) => ({ x_px: x, y_px: y_px[i] }));

/** @type {(a: Place, b: Place) => number} */
export const apart = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/** @type {(from: Place, to: Place) => Place} */
function direction(from, to) {
  const length = apart(from, to) || 1;
  return { x: (to.x - from.x) / length, y: (to.y - from.y) / length };
}

/**
 * It shrinks to nothing as the turn grows from 60 degrees to 90, which makes a corner.
 * @param {Place | undefined} before
 * @param {Place} node
 * @param {Place | undefined} after
 */
function tangent(before, node, after) {
  if (!before || !after) return { x: 0, y: 0 };
  const [u, v] = [direction(before, node), direction(node, after)];
  const smoothness = Math.min(Math.max(2 * (u.x * v.x + u.y * v.y), 0), 1);
  const { x, y } = direction({ x: -u.x, y: -u.y }, v);
  return { x: x * smoothness, y: y * smoothness };
}

/**
 * Each node, with the next.
 * @param {number} count
 * @param {boolean | undefined} closed
 */
const spans = (count, closed) =>
  Array.from({ length: closed ? count : count - 1 }, (_, i) => [i, (i + 1) % count]);

/**
 * An SVG path.
 * @param {Place[]} nodes
 * @param {boolean | undefined} closed
 */
export function curve(nodes, closed) {
  const node = (/** @type {number} */ i) => (closed ? nodes.at(i % nodes.length) : nodes[i]);
  const tangents = nodes.map((each, i) => tangent(node(i - 1), each, node(i + 1)));
  /** @type {(i: number, reach: number) => string} */
  const beside = (i, reach) =>
    `${(nodes[i].x + reach * tangents[i].x).toFixed(1)} ${(nodes[i].y + reach * tangents[i].y).toFixed(1)}`;
  const pieces = spans(nodes.length, closed).map(([i, next]) => {
    const reach = apart(nodes[i], nodes[next]) / 3;
    return `C${beside(i, reach)} ${beside(next, -reach)} ${beside(next, 0)}`;
  });
  return `M${beside(0, 0)}${pieces.join("")}`;
}

/**
 * How far a place is from the row of nodes, and which node is nearest there.
 * @param {Place[]} nodes
 * @param {boolean | undefined} closed
 * @param {Place} place
 */
export function nearestOn(nodes, closed, place) {
  const bySpan = spans(nodes.length, closed).map(([i, next]) => {
    const [from, way] = [nodes[i], direction(nodes[i], nodes[next])];
    const length = apart(from, nodes[next]);
    const ahead = (place.x - from.x) * way.x + (place.y - from.y) * way.y;
    const along = Math.min(Math.max(ahead, 0), length);
    const foot = { x: from.x + along * way.x, y: from.y + along * way.y };
    return { distance: apart(place, foot), index: along > length / 2 ? next : i };
  });
  return bySpan.reduce((best, span) => (span.distance < best.distance ? span : best));
}

/**
 * The share of a pull on one node that each node takes: all for that one, and none from `reach`
 * away along the row.
 * @param {Place[]} nodes
 * @param {boolean | undefined} closed
 * @param {number} pulled
 * @param {number} reach
 */
export function sharesOfPull(nodes, closed, pulled, reach) {
  const along = [0];
  for (const [i, next] of spans(nodes.length, true)) {
    along.push(along[i] + apart(nodes[i], nodes[next]));
  }
  const round = closed ? along[nodes.length] : Infinity;
  return nodes.map((_, i) => {
    const direct = Math.abs(along[i] - along[pulled]);
    const distance = Math.min(direct, round - direct, reach);
    return (1 + Math.cos((Math.PI * distance) / reach)) / 2;
  });
}
