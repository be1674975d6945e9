// @ts-nocheck
// biome-ignore-all lint: not ported yet
// The experiment's tables and charts.
import { h, notes, s, table } from "./dom.js";
import { figure, signed } from "./words.js";

const GROUPS = { model: "Model", unaided: "Student alone", assisted: "Student with model" };
const SDR_MM = [2, 2.5, 3, 4];
const groups = Object.keys(GROUPS);

/** Columns side by side. `series` maps a class name to a value for each of `names`. */
function chart(title, names, series, most) {
  const kinds = Object.keys(series);
  const values = Object.values(series).flat();
  const [low, high] = [Math.min(0, ...values), most ?? Math.max(1, ...values)];
  const [width, height, slot] = [
    names.length > 12 ? 1000 : 480,
    190,
    ((names.length > 12 ? 1000 : 480) - 36) / names.length,
  ];
  const y = (value) => 10 + ((high - value) / (high - low)) * (height - 34);
  const ticks = [...new Set([low, 0, high / 2, high].map(Math.round))];
  const columns = names.map((name, i) => {
    const column = (kind, k) => {
      const [value, thick] = [series[kind][i], (0.72 * slot) / kinds.length];
      const box = {
        x: 34 + slot * (i + 0.14) + k * thick,
        y: y(Math.max(value, 0)),
        width: thick - 1,
        height: Math.abs(y(value) - y(0)),
      };
      return s("rect", { ...box, class: kind }, s("title", {}, `${name}: ${figure(value)}`));
    };
    return [kinds.map(column), s("text", { x: 34 + slot * (i + 0.5), y: height - 8 }, name)];
  });
  const grid = ticks.map((tick) => [
    s("line", { x1: 32, x2: width, y1: y(tick), y2: y(tick) }),
    s("text", { x: 14, y: y(tick) + 4 }, figure(tick, 0)),
  ]);
  const key =
    kinds.length > 1 &&
    h(
      "p",
      { class: "note" },
      kinds.map((kind) => h("span", { class: `key ${kind}` }, GROUPS[kind])),
    );
  return h(
    "figure",
    { class: names.length > 12 && "wide" },
    h("figcaption", {}, title),
    s(
      "svg",
      { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title },
      grid,
      columns,
    ),
    key,
  );
}

const byGroup = (values) => Object.fromEntries(groups.map((group) => [group, values(group)]));

function errors(first, rows) {
  const cell = (d) => `${figure(d.mre_mm)} (${figure(d.sdr[0], 0)}%)`;
  const cells = rows.map((row) => [
    row.name,
    ...groups.map((group) => cell(row[group])),
    `${row.changed}`,
  ]);
  return table([first, ">Model", ">Alone", ">With model", ">Changed"], cells);
}

export function scores(results, ofClass = false) {
  const { overall, by_landmark: points, classification, tests } = results;
  const scr = classification.at(-1);
  const classes = classification.map((row) => ({ ...row, name: row.name.replace("ISBI_", "") }));
  const row = (name, value, digits = 1) => [
    name,
    ...groups.map((group) => figure(value(group), digits)),
  ];
  const codes = points.map(({ name }) => name);
  const test = ({ name, difference, t, p }) => [
    name,
    signed(figure(difference, 2)),
    t === undefined ? "–" : figure(t, 2),
    p === undefined ? "–" : p < 0.001 ? "< 0.001" : figure(p, 3),
  ];
  return [
    table(
      ["Against the instructor", ">Model", ">Alone", ">With model"],
      [
        row("MRE, mm", (group) => overall[group].mre_mm, 2),
        row("SD, mm", (group) => overall[group].sd_mm, 2),
        ...SDR_MM.map((mm, i) => row(`SDR ${mm} mm, %`, (group) => overall[group].sdr[i])),
        ...(scr ? [row("SCR, %", (group) => scr[group])] : []),
      ],
    ),
    h(
      "p",
      {},
      `Decisions changed: ${overall.changed}. Of those, ${overall.took_model_point} took the model's point and ${overall.improved} came nearer to the instructor's.`,
    ),
    results.notices.map(({ message }) => h("p", { class: "callout" }, message)),
    h(
      "div",
      { class: "charts" },
      chart(
        "Points within each distance (SDR), %",
        SDR_MM.map((mm) => `${mm} mm`),
        byGroup((group) => overall[group].sdr),
        100,
      ),
      ofClass &&
        scr &&
        chart(
          "Tracings in the instructor's class (SCR), %",
          classes.map(({ name }) => name),
          byGroup((group) => classes.map((c) => c[group])),
          100,
        ),
      ofClass &&
        chart("Gain in SDR at 2 mm with the model, in percentage points", codes, {
          assisted: points.map((p) => p.assisted.sdr[0] - p.unaided.sdr[0]),
        }),
      ofClass && chart("Decisions changed", codes, { unaided: points.map((p) => p.changed) }),
    ),
    ofClass && [
      h("h2", {}, "Did the model help?"),
      tests.length ? table(["Figure", ">Mean change", ">t", ">p"], tests.map(test)) : null,
      notes([
        {
          message: `Paired t-tests over students${tests.length ? "" : " need two students"}. The second tracing is also a second look, so not all of a gain is the model's.`,
        },
      ]),
      h("h2", {}, "By student"),
      errors("Student", results.by_student),
    ],
    h("h2", {}, "By landmark"),
    notes([{ message: "MRE in mm, with the share within 2 mm." }]),
    errors("Point", points),
    scr && [
      h("h2", {}, "By measurement"),
      table(
        ["SCR, %", ">Model", ">Alone", ">With model"],
        classes.map((c) => row(c.name, (group) => c[group], 0)),
      ),
    ],
  ];
}
