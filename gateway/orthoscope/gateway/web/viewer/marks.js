// What is drawn over the film, in the stage's pixels.

import { outlineDefinition } from "../common/definitions.js";
import { catalogue } from "../common/state.js";
import { nothing, svg } from "../common/ui.js";
import { curve, nodesOf } from "./curves.js";
import { placeNames } from "./names.js";

/** @import { Place } from "./curves.js" */
/** @import { Framing } from "./framing.js" */
/** @import { Outline, Ruler, Stroke } from "../openapi.js" */
/** @import { Handle, Pixel, Point, Scene } from "./scene.js" */

/** @typedef {(pixel: Pixel) => Place} OnStage */
/** @typedef {{ lines: boolean, outlines: boolean, labels: boolean, radii: boolean }} Layers */

/** The airway's two widths. */
const AIRWAY = [
  ["AwUF", "AwUB"],
  ["AwLF", "AwLB"],
];
/** These only end a line. */
const LINE_ENDS = [...AIRWAY.flat(), "GoC"];
/** Lines that stand in for bone, where there are no outlines. */
const SKETCH = ["S-Ar", "Ar-Go"];

/** @param {Point} point */
export function kindOf(point) {
  if (point.kind) return point.kind;
  if (point.needs_review) return "review";
  if (point.origin === "ORIGIN_DETECTED") return "detected";
  return point.origin === "ORIGIN_DERIVED" ? "derived" : "placed";
}

/**
 * The points that a pointer can take. A constructed point is not one until it is chosen: it lies
 * so near its teeth that it would be dragged in their place.
 * @param {Scene} scene
 */
export function handles({ points, selected }) {
  const isConstructed = (/** @type {Handle} */ { origin, radius95_px, code }) =>
    origin === "ORIGIN_DERIVED" && (!radius95_px || LINE_ENDS.includes(code));
  return points.filter((point) => point.code === selected || !isConstructed(point));
}

/**
 * @param {Scene} scene
 * @param {Framing} framing
 * @param {Layers} layers
 */
export function marks(scene, { onStage: at, zoom }, layers) {
  const { ghosts = [], links = [], strokes = [], selected } = scene;
  const shown = handles(scene);
  const radius = (/** @type {Handle} */ point) =>
    layers.radii || point.code === selected || point.needs_review
      ? (point.radius95_px ?? 0) * zoom
      : 0;
  return svg`
    <g class=${strokes.length ? "faint" : nothing}>${tracings(scene, at, layers)}</g>
    ${links.map(([a, b]) => line(at(a), at(b), "link"))}
    ${strokes.map((stroke) => between(stroke, at, stroke.continuation ? "stroke continued" : "stroke"))}
    ${ghosts.map((point) => dot(point, at(point), false, 0))}
    ${shown.map((point) => dot(point, at(point), point.code === selected, radius(point)))}
    ${layers.labels ? labels(scene, at) : nothing}
    ${chosenOutline(scene, at)}`;
}

/**
 * The lines and outlines of this film, and of one that is laid over it.
 * @param {Scene} scene
 * @param {OnStage} at
 * @param {Layers} layers
 */
function tracings(
  { points, ghosts = [], outlines = [], profile = [], ruler, overlay },
  at,
  layers,
) {
  /** @type {(points: Point[], outlines: Outline[], tone?: string) => unknown} */
  const tracing = (points, outlines, tone) => [
    layers.lines ? linesAndTeeth(points, layers.outlines ? outlines : [], at, tone) : nothing,
    layers.outlines ? outlines.map((each) => outline(each, at, tone)) : nothing,
  ];
  return [
    layers.outlines
      ? profile.map((part) => svg`<path class="skin" d=${curve(nodesOf(part).map(at), false)} />`)
      : nothing,
    layers.lines && ruler ? between(ruler, at, "placed") : nothing,
    tracing(points, outlines, overlay && "this"),
    overlay ? tracing(ghosts, overlay.outlines, "other") : nothing,
  ];
}

/** @type {(a: Place, b: Place, kind: string) => unknown} */
const line = (a, b, kind) => svg`<line x1=${a.x} y1=${a.y} x2=${b.x} y2=${b.y} class=${kind} />`;

/** @type {(ends: Ruler | Stroke, at: OnStage, kind: string) => unknown} */
const between = ({ x1_px, y1_px, x2_px, y2_px }, at, kind) =>
  line(at({ x_px: x1_px, y_px: y1_px }), at({ x_px: x2_px, y_px: y2_px }), kind);

/** @type {(places: Place[], kind: string) => unknown} */
const polyline = (places, kind) =>
  svg`<polyline points=${places.map(({ x, y }) => `${x},${y}`).join(" ")} class=${kind} />`;

/** @param {Point} point */
const isOnFilm = ({ review_reason }) =>
  review_reason !== "REVIEW_REASON_OFF_FILM" && review_reason !== "REVIEW_REASON_NOT_SHOWN";

/**
 * The catalogue's lines between the points that are there, and its teeth where no outline is.
 * @param {Point[]} points
 * @param {Outline[]} outlines
 * @param {OnStage} at
 * @param {string} [tone]
 */
function linesAndTeeth(points, outlines, at, tone) {
  const known = new Map(points.filter(isOnFilm).map((point) => [point.code, at(point)]));
  /** @type {(end: Place, other: Place, share: number) => Place} */
  const beyond = (end, other, share) => ({
    x: end.x + (end.x - other.x) * share,
    y: end.y + (end.y - other.y) * share,
  });
  const outlined = outlines.flatMap(({ code }) => outlineDefinition(code)?.landmark_codes ?? []);
  const lines = catalogue().tracing_lines.map(({ group, start, end, before, after }) => {
    const [a, b] = [known.get(start), known.get(end)];
    if (!a || !b || (outlined.includes("Go") && SKETCH.includes(`${start}-${end}`))) return nothing;
    return line(
      beyond(a, b, before),
      beyond(b, a, after),
      tone ?? (outlines.length ? "planes" : group),
    );
  });
  const widths = AIRWAY.map((ends) => {
    const [a, b] = ends.map((code) => known.get(code));
    return a && b ? line(a, b, tone ?? "planes") : nothing;
  });
  const teeth = catalogue().tooth_outlines.map(({ apex, tip, behind, along, forward }) => {
    const [a, b, c] = [apex, tip, behind].map((code) => known.get(code));
    if (!a || !b || !c || outlined.includes(tip)) return nothing;
    const [dx, dy] = [b.x - a.x, b.y - a.y];
    const side = Math.sign(dx * (c.y - a.y) - dy * (c.x - a.x));
    const places = along.map((share, i) => ({
      x: a.x + share * dx + side * forward[i] * dy,
      y: a.y + share * dy - side * forward[i] * dx,
    }));
    return polyline(places, tone ?? "teeth");
  });
  return svg`<g class="construction ${outlines.length ? "under" : ""}">${lines}${widths}</g>${teeth}`;
}

/**
 * @param {Outline} drawn
 * @param {OnStage} at
 * @param {string} [tone]
 */
function outline(drawn, at, tone) {
  const nodes = nodesOf(drawn).map(at);
  const [path, middle] = [curve(nodes, drawn.closed), nodes[Math.floor(nodes.length / 2)]];
  const own =
    drawn.origin === "ORIGIN_PLACED" ? "placed" : `${outlineDefinition(drawn.code)?.tissue}-edge`;
  return svg`<g
    class="outline ${tone ?? own} ${drawn.doubtful ? "doubtful" : ""}"
    data-outline=${tone === "other" ? nothing : drawn.code}
  >
    <path class="casing" d=${path} />
    <path class="edge" d=${path} />
    ${drawn.doubtful ? svg`<text x=${middle.x - 7} y=${middle.y - 7}>?</text>` : nothing}
  </g>`;
}

/**
 * @param {Scene} scene
 * @param {OnStage} at
 */
function chosenOutline({ outlines, chosenNode }, at) {
  const chosen = outlines?.find(({ code }) => code === chosenNode?.code);
  if (!chosen || !chosenNode) return nothing;
  const nodes = nodesOf(chosen).map(at);
  return svg`<g class="outline chosen ${chosen.doubtful ? "doubtful" : ""}">
    <path class="edge" d=${curve(nodes, chosen.closed)} />
    ${nodes.map(
      ({ x, y }, i) =>
        svg`<circle class="node ${i === chosenNode.index ? "current" : ""}" cx=${x} cy=${y} r="3.5" />`,
    )}
  </g>`;
}

/** @type {(point: Point, place: Place, chosen: boolean, radius: number) => unknown} */
const dot = (point, { x, y }, chosen, radius) => svg`<g
    class="point ${kindOf(point)}"
    data-code=${point.kind ? nothing : point.code}
  >
    ${radius ? svg`<circle class="radius" cx=${x} cy=${y} r=${radius} />` : nothing}
    ${chosen ? svg`<circle class="halo" cx=${x} cy=${y} r="8" />` : nothing}
    <circle class="dot" cx=${x} cy=${y} r="3.5" />
  </g>`;

/**
 * @param {Scene} scene
 * @param {OnStage} at
 */
function labels(scene, at) {
  const points = handles(scene);
  const wanted = points.map((point) => ({
    text: point.review_reason === "REVIEW_REASON_ESTIMATED" ? `${point.code}?` : point.code,
    place: at(point),
    isNeeded: point.code === scene.selected || Boolean(point.needs_review),
  }));
  const others = scene.overlay ? [] : (scene.ghosts ?? []).map(at);
  return placeNames(wanted, others).map((place, i) =>
    place
      ? svg`<text x=${place.x} y=${place.y} class=${kindOf(points[i])}>${wanted[i].text}</text>`
      : nothing,
  );
}
