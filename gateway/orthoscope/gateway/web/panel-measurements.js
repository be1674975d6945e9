// @ts-nocheck
// biome-ignore-all lint: not ported yet
// The chosen analysis, against its norms.
import { may, session } from "./old-api.js";
import { callouts } from "./callouts.js";
import { button, field, h, put, select, table } from "./dom.js";
import { amount, figure } from "./words.js";

const MOST_Z = 4;

function gauge(m) {
  if (!m.norm) return "";
  const left = `${50 + (50 * Math.max(-MOST_Z, Math.min(MOST_Z, m.z_score))) / MOST_Z}%`;
  return h(
    "span",
    { class: "gauge", role: "img", "aria-label": `z ${m.z_score}` },
    h("i", { style: { left } }),
  );
}

function details(review, definition, m, gap) {
  const source = session.catalogue.norm_sets.find(({ code }) => code === m?.norm?.norm_set);
  const interval =
    m?.interval95 &&
    `95% interval: ${figure(m.interval95.low, m.unit === "1" ? 3 : 1)} to ${amount(m.interval95.high, m.unit)}.`;
  const points = (words, codes) =>
    codes?.length > 0 &&
    h(
      "div",
      { class: "row" },
      codes.map((code) => button(`${words} ${code}`, () => review.goTo(code))),
    );
  return h(
    "tr",
    { class: "details" },
    h(
      "td",
      { colspan: 4 },
      h("p", {}, definition.definition),
      h(
        "p",
        { class: "note" },
        [interval, m?.note, source && `Norm: ${source.citation}.`]
          .filter((words) => words)
          .join(" "),
      ),
      points("Check", m?.doubtful_landmarks),
      review.work.editable && points("Place", gap?.missing_landmarks),
    ),
  );
}

export function measurementsPanel(review) {
  const { analyses, measurements: definitions } = session.catalogue;
  let analysis =
    analyses.find(({ code }) => code === localStorage.getItem("analysis")) ?? analyses[0];
  const choose = (chosen) => {
    localStorage.setItem("analysis", chosen);
    analysis = analyses.find(({ code }) => code === chosen);
    review.draw("");
  };
  const body = h("div");

  function row(code) {
    const [definition, m, gap] = [
      definitions,
      review.result.measurements,
      review.result.omitted,
    ].map((list) => list.find((item) => item.code === code));
    const chosen = review.drawn === code;
    const far = Math.abs(m?.z_score ?? 0);
    const name = h(
      "button",
      { type: "button", class: "plain", "data-key": code, "aria-expanded": chosen },
      definition.name,
      m?.doubtful_landmarks.length > 0 &&
        h("span", { class: "review", title: "It rests on a point that needs checking" }, " ●"),
    );
    const cells = [
      [name, h("small", { class: m?.reading && "reading" }, m ? m.reading || m.note : gap?.reason)],
      m ? h("b", { "data-value": code }, amount(m.value, m.unit)) : "–",
      m?.norm && `${figure(m.norm.mean)} ± ${figure(m.norm.spread)}`,
      m && gauge(m),
    ];
    const kind = `${far > 2 ? "bad" : far > 1 ? "warn" : m?.norm ? "good" : ""} choosable${chosen ? " chosen" : ""}`;
    const onclick = () => may("analyze") && review.draw(chosen ? "" : code);
    return [
      h(
        "tr",
        { class: kind, onclick },
        cells.map((cell) => h("td", {}, cell)),
      ),
      chosen && details(review, definition, m, gap),
    ];
  }

  function refresh() {
    if (!review.work.film)
      return put(body, h("p", { class: "note" }, "There is no film to measure."));
    const { above, below } = callouts(review);
    put(
      body,
      above,
      table(
        ["Measurement", ">Value", ">Norm", "Deviation"],
        analysis.measurement_codes.flatMap(row).filter((tr) => tr),
        { class: "measures" },
      ),
      below,
    );
  }
  const chooser = field(
    "Analysis",
    select(
      analyses.map(({ code, name }) => [code, name]),
      analysis.code,
      choose,
    ),
  );
  chooser.classList.add("inline");
  return { element: h("div", {}, chooser, body), refresh, codes: () => analysis.measurement_codes };
}
