// The experiment's tables and charts. The model has no figure where the reference is its own point.

import { table } from "../common/controls.js";
import { html, nothing } from "../common/ui.js";
import { figure, signed } from "../common/words.js";
import { chart } from "./chart.js";

/** @import { ClassificationRow, Detection, DetectionRow, PairedTest, Results } from "../openapi.js" */

const GROUPS = /** @type {const} */ (["model", "unaided", "assisted"]);
const LABELS = { model: "Model", unaided: "Student alone", assisted: "Student with model" };
const COLUMNS = [">Model", ">Alone", ">With model"];
const SDR_MM = [2, 2.5, 3, 4];
const NONE = "–";

/** @typedef {(typeof GROUPS)[number]} Group */

/** @type {(value: number | undefined, digits: number) => string} */
const cell = (value, digits) => (value === undefined ? NONE : figure(value, digits));

/** @type {(name: string, value: (group: Group) => number | undefined, digits: number) => string[]} */
const row = (name, value, digits) => [name, ...GROUPS.map((group) => cell(value(group), digits))];

/** @param {(group: Group) => (number | undefined)[]} valuesOf */
const series = (valuesOf) =>
  GROUPS.map((kind) => ({ kind, label: LABELS[kind], values: valuesOf(kind) }));

/** @param {ClassificationRow} measurement */
const shortName = ({ name }) => name.replace("ISBI_", "");

/** @param {Detection} [errors] */
export const errorCell = (errors) =>
  errors ? `${figure(errors.mre_mm)} (${figure(errors.sdr[0], 0)}%)` : NONE;

/**
 * @param {string} heading
 * @param {DetectionRow} figures
 * @param {ClassificationRow} [scr]
 */
function summary(heading, figures, scr) {
  const rows = [
    row("MRE, mm", (group) => figures[group]?.mre_mm, 2),
    row("SD, mm", (group) => figures[group]?.sd_mm, 2),
    ...SDR_MM.map((mm, i) => row(`SDR ${mm} mm, %`, (group) => figures[group]?.sdr[i], 1)),
  ];
  if (scr) rows.push(row("SCR, %", (group) => scr[group], 1));
  return table([heading, ...COLUMNS], rows);
}

/**
 * Where the model was scored on fewer points, it stands beside students only on those.
 * @param {Results} results
 * @param {DetectionRow} overall
 */
function headline({ moved_points, classification, notices }, overall) {
  const ofAll = moved_points ? { ...overall, model: undefined } : overall;
  return html`${summary("Against the instructor", ofAll, classification.at(-1))}
    <p>
      Decisions changed: ${overall.changed}. Of those, ${overall.took_model_point} took the model's
      point and ${overall.improved} came nearer to the instructor's.
    </p>
    ${notices.map(({ message }) => html`<p class="callout">${message}</p>`)}
    ${moved_points ? summary("Only the points that the instructor moved", moved_points) : nothing}`;
}

/**
 * @param {Results} results
 * @param {DetectionRow} overall
 */
function distances({ moved_points }, overall) {
  const figures = moved_points ?? overall;
  return chart(
    `${moved_points ? "Moved points" : "Points"} within each distance (SDR), %`,
    SDR_MM.map((mm) => `${mm} mm`),
    series((group) => figures[group]?.sdr ?? []),
    100,
  );
}

/** @param {Results} results */
function chartsOfClass({ classification, by_landmark: points }) {
  const codes = points.map(({ name }) => name);
  const gains = points.map(({ assisted, unaided }) => assisted.sdr[0] - unaided.sdr[0]);
  // A column that is left out would be read as 0%.
  const isWhole = (/** @type {Group} */ group) =>
    classification.every((measurement) => measurement[group] !== undefined);
  const agreement = chart(
    "Tracings in the instructor's class (SCR), %",
    classification.map(shortName),
    series((group) => (isWhole(group) ? classification.map((each) => each[group]) : [])),
    100,
  );
  return [
    classification.length ? agreement : nothing,
    chart("Gain in SDR at 2 mm with the model, in percentage points", codes, [
      { kind: "assisted", label: "", values: gains },
    ]),
    chart("Decisions changed", codes, [
      { kind: "unaided", label: "", values: points.map(({ changed }) => changed) },
    ]),
  ];
}

/** @param {PairedTest[]} tests */
function didItHelp(tests) {
  const rows = tests.map(({ name, difference, t, p }) => [
    name,
    signed(figure(difference, 2)),
    cell(t, 2),
    p !== undefined && p < 0.001 ? "< 0.001" : cell(p, 3),
  ]);
  return html`<h2>Did the model help?</h2>
    ${tests.length ? table(["Figure", ">Mean change", ">t", ">p"], rows) : nothing}
    <p class="note">
      Paired t-tests over students${tests.length ? "" : " need two students"}. The second tracing is
      also a second look, so not all of a gain is the model's.
    </p>`;
}

/** @param {DetectionRow[]} students */
function byStudent(students) {
  const rows = students.map(({ name, unaided, assisted, changed }) => [
    name,
    errorCell(unaided),
    errorCell(assisted),
    changed,
  ]);
  return html`<h2>By student</h2>
    <p class="note">
      MRE in mm, with the share within 2 mm, over the exercises that each finished.
    </p>
    ${table(["Student", ">Alone", ">With model", ">Changed"], rows)}`;
}

/** @param {Results} results */
function details({ by_landmark, classification }) {
  const points = by_landmark.map((point) => [
    point.name,
    ...GROUPS.map((group) => errorCell(point[group])),
    point.changed,
  ]);
  const classes = classification.map((each) => row(shortName(each), (group) => each[group], 0));
  return html`<h2>By landmark</h2>
    <p class="note">MRE in mm, with the share within 2 mm.</p>
    ${table(["Point", ...COLUMNS, ">Changed"], points)}
    ${
      classes.length
        ? html`<h2>By measurement</h2>
            ${table(["SCR, %", ...COLUMNS], classes)}`
        : nothing
    }`;
}

/** @param {Results} [results] Of one attempt. */
export function ownScores(results) {
  if (!results?.overall) return nothing;
  return html`${headline(results, results.overall)}
    <div class="charts">${distances(results, results.overall)}</div>
    ${details(results)}`;
}

/** @param {Results} results */
export function classScores(results) {
  if (!results.overall) return nothing;
  return html`${headline(results, results.overall)}
    <div class="charts">${distances(results, results.overall)} ${chartsOfClass(results)}</div>
    ${didItHelp(results.tests)} ${byStudent(results.by_student)} ${details(results)}`;
}
