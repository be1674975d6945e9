// @ts-nocheck
// biome-ignore-all lint: not ported yet
// What is drawn over the film, in the screen's pixels.
import { session } from "./old-api.js";
import { s } from "./dom.js";

const SIDES = [
  [1, -1],
  [-1, -1],
  [1, 1],
  [-1, 1],
  [0, -1.3],
  [0, 1.3],
  [1.2, 0],
  [-1.2, 0],
];
const KINDS = { ORIGIN_DETECTED: "detected", ORIGIN_DERIVED: "derived" };

export const kindOf = (point) =>
  point.kind ?? (point.needs_review ? "review" : (KINDS[point.origin] ?? "placed"));
/** A constructed point lies so near its teeth that it would be dragged in their place. */
export const handles = (points, selected) =>
  points.filter(
    (point) => point.origin !== "ORIGIN_DERIVED" || point.radius95_px || point.code === selected,
  );
export const line = (a, b, kind) => s("line", { x1: a.x, y1: a.y, x2: b.x, y2: b.y, class: kind });
const polyline = (places, kind) =>
  s("polyline", { points: places.map(({ x, y }) => `${x},${y}`).join(" "), class: kind });

/** The profile, and the stretch of the ruler that gave the scale. */
export function filmLines({ profile = [], ruler }, at) {
  return [
    profile.map((part) =>
      polyline(
        part.x_px.map((x_px, i) => at({ x_px, y_px: part.y_px[i] })),
        "skin",
      ),
    ),
    ruler &&
      line(
        at({ x_px: ruler.x1_px, y_px: ruler.y1_px }),
        at({ x_px: ruler.x2_px, y_px: ruler.y2_px }),
        "placed",
      ),
  ];
}

const isOnFilm = (point) =>
  !["REVIEW_REASON_OFF_FILM", "REVIEW_REASON_NOT_SHOWN"].includes(point.review_reason);

/** The catalogue's lines and teeth between those of the points that are there. */
export function tracingLines(points, at, kind = "") {
  const known = new Map(points.filter(isOnFilm).map((point) => [point.code, at(point)]));
  const beyond = (a, b, share) => ({ x: a.x + (a.x - b.x) * share, y: a.y + (a.y - b.y) * share });
  const lines = session.catalogue.tracing_lines.map(({ group, start, end, before, after }) => {
    const [a, b] = [known.get(start), known.get(end)];
    return a && b && line(beyond(a, b, before), beyond(b, a, after), kind || group);
  });
  const teeth = session.catalogue.tooth_outlines.map(({ apex, tip, behind, along, forward }) => {
    const [a, b, c] = [apex, tip, behind].map((code) => known.get(code));
    if (!a || !b || !c) return null;
    const [dx, dy] = [b.x - a.x, b.y - a.y];
    const side = Math.sign(dx * (c.y - a.y) - dy * (c.x - a.x));
    const place = (t, i) => ({
      x: a.x + t * dx + side * forward[i] * dy,
      y: a.y + t * dy - side * forward[i] * dx,
    });
    return polyline(along.map(place), kind || "teeth");
  });
  return [lines, teeth];
}

export function dots(points, at, { selected, zoom, radii }) {
  return points.map((point) => {
    const { x, y } = at(point);
    const chosen = point.code === selected;
    const circled = point.radius95_px && (radii || chosen || point.needs_review);
    return s(
      "g",
      { class: `point ${kindOf(point)}`, "data-code": point.kind ? null : point.code },
      circled && s("circle", { class: "radius", cx: x, cy: y, r: point.radius95_px * zoom }),
      chosen && s("circle", { class: "halo", cx: x, cy: y, r: 8 }),
      s("circle", { class: "dot", cx: x, cy: y, r: 3.5 }),
    );
  });
}

/** Each code goes to the side of its point that is furthest from other points and codes. */
export function labels(points, others, at) {
  const taken = [...points, ...others].map((point) => ({ ...at(point).toJSON(), w: 4, h: 4 }));
  return points.map((point, i) => {
    const [w, h] = [3.6 * point.code.length + 1, 6];
    const places = SIDES.map(([dx, dy]) => ({
      x: taken[i].x + dx * (w + 3),
      y: taken[i].y + dy * (h + 3),
      w,
      h,
    }));
    const crowding = (a) =>
      taken.reduce(
        (sum, b) =>
          sum +
          Math.exp(-Math.max(Math.abs(a.x - b.x) - a.w - b.w, Math.abs(a.y - b.y) - a.h - b.h) / 5),
        0,
      );
    const best = places.reduce((a, b) => (crowding(b) < crowding(a) - 0.05 ? b : a));
    taken.push(best);
    return s("text", { x: best.x, y: best.y, class: kindOf(point) }, point.code);
  });
}
