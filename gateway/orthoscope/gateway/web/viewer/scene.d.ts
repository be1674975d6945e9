// What the viewer shows, and whom it tells of what a person does. It keeps no tracing itself.
import type { Film, Landmark, Outline, Polyline, Ruler, Stroke } from "../openapi.js";

/** A place on the film. */
export type Pixel = { x_px: number; y_px: number };
/** A landmark, or with a `kind` some other mark, such as the model's point beside a student's. */
export type Point = Pixel & Partial<Landmark> & { kind?: string };
/** A point that can be chosen. */
export type Handle = Point & { code: string };
/** One of an outline's nodes, by its place in the row. */
export type NodeChoice = { code: string; index: number };

export type Scene = {
  points: Handle[];
  /** The chosen point's code, or "". */
  selected: string;
  editable: boolean;
  /** Whether the next tap gives a place, in place of choosing a point. */
  picking?: boolean;
  /** Whether to fit the whole film, and not the tracing. */
  fitWhole?: boolean;
  outlines?: Outline[];
  chosenNode?: NodeChoice;
  profile?: Polyline[];
  /** The stretch of the ruler that gave the scale. */
  ruler?: Ruler;
  /** Points that are only shown. */
  ghosts?: Point[];
  links?: Pixel[][];
  /** A measurement's lines. */
  strokes?: Stroke[];
  /** Another film, whose points are the `ghosts`. The matrix takes its pixels to this film's. */
  overlay?: { url: string; film: Film; matrix: DOMMatrix; opacity: number; outlines: Outline[] };
  hint?: string;
};

/** The changes of one gesture are undone, or cancelled, together. */
export type Gesture = object | string;

export type Owner = {
  scene(): Scene;
  select(code: string): unknown;
  move(code: string, x_px: number, y_px: number, gesture: Gesture): unknown;
  pick(x_px: number, y_px: number): unknown;
  cancel(gesture: Gesture): unknown;
  /** Without it, outlines are only shown. */
  outlineEditor?: {
    choose(node: NodeChoice): unknown;
    reshape(code: string, nodes: Pixel[], gesture: Gesture): unknown;
  };
};
