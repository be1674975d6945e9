// @ts-nocheck
// biome-ignore-all lint: not ported yet
// The mandible's diagnosis, with a language model's reasoning as it is written.
import { may, stream } from "./old-api.js";
import { button, h, notes, put, reporting } from "./dom.js";
import { named, percent } from "./words.js";

const label = (mandible) =>
  mandible === "MANDIBLE_UNSPECIFIED" ? "Not judged" : named(mandible, 1);
const steps = (list) =>
  h(
    "ol",
    { class: "steps" },
    list.map((step) =>
      h(
        "li",
        { class: !step.text && "note" },
        step.text || `One step is withheld. ${step.withheld_reason}`,
      ),
    ),
  );

/** There is one diagnosis: an opinion with another label is not set out beside it. */
function opinion(who, { mandible, model, probabilities, steps: list }, diagnosed) {
  const bar = (p) =>
    h(
      "div",
      { class: "chance" },
      h("span", {}, label(p.mandible)),
      h("span", { class: "track" }, h("i", { style: { width: percent(p.probability) } })),
      h("b", {}, percent(p.probability)),
    );
  if (mandible !== diagnosed)
    return (
      probabilities.length > 0 && [h("h3", {}, `${who}'s probabilities`), probabilities.map(bar)]
    );
  if (!list.some((step) => step.text)) return [];
  return [
    h("h3", {}, `${who}: ${label(mandible).toLowerCase()}`),
    probabilities.map(bar),
    steps(list),
    h("p", { class: "note" }, model.name),
  ];
}

function whole(diagnosis, explanation) {
  const { classifier, language_model, mandible } = diagnosis;
  const opinions = [
    classifier && opinion("Classifier", classifier, mandible),
    [language_model && opinion("Language model", language_model, mandible), explanation],
  ];
  const urgent = ({ code }) =>
    ["OPINIONS_DIFFER", "BORDERLINE", "LANGUAGE_MODEL_FAILED", "LANGUAGE_MODEL_OVERRULED"].includes(
      code,
    );
  return [
    h("h2", { class: "verdict" }, `Mandible: ${label(diagnosis.mandible).toLowerCase()}`),
    diagnosis.notices.filter(urgent).map(({ message }) => h("p", { class: "callout" }, message)),
    diagnosis.basis === "DIAGNOSIS_BASIS_LANGUAGE_MODEL" ? opinions.reverse() : opinions,
    diagnosis.left_out.map((gap) =>
      h("p", { class: "note" }, `${gap.name} is left out. ${gap.reason}`),
    ),
    h("h3", {}, "Summary"),
    h(
      "dl",
      {},
      diagnosis.summary.map(({ topic, text }) => [h("dt", {}, topic), h("dd", {}, text)]),
    ),
    notes(diagnosis.notices.filter((notice) => !urgent(notice))),
  ];
}

export function diagnosisPanel(review) {
  const element = h("div");
  let shown;
  let running;

  /** It never waits for the language model, so it can follow every change. */
  async function preview(request) {
    element.classList.add("stale");
    for await (const { diagnosis } of diagnose({
      ...request,
      options: { remembered_only: true },
    })) {
      if (diagnosis) show(diagnosis);
    }
  }

  /** The diagnosis stays in sight while the model writes. */
  async function explain(diagnosis) {
    const written = [];
    const progress = () =>
      put(
        element,
        whole(
          diagnosis,
          h(
            "div",
            { role: "status" },
            h("h3", {}, "The language model is reasoning…"),
            steps(written),
          ),
        ),
      );
    const events = diagnose(review.settled);
    const { signal } = running;
    let answer = diagnosis;
    progress();
    try {
      for await (const event of events) {
        if (event.diagnosis) answer = event.diagnosis;
        else written.push(event.step);
        progress();
      }
    } finally {
      if (!signal.aborted) show(answer);
    }
  }

  function diagnose(request) {
    running?.abort();
    running = new AbortController();
    return stream("measurements:streamDiagnosis", request, running.signal);
  }

  function show(diagnosis) {
    const saved = review.work.draft.dirty ? diagnosis : review.work.film.analysis.diagnosis;
    const unsaved =
      diagnosis.language_model &&
      !saved.language_model &&
      h("p", { class: "note" }, "The saved revision does not hold this reply.");
    const changed =
      diagnosis.mandible !== saved.mandible &&
      h(
        "p",
        { class: "callout" },
        `This was worked out just now. The saved revision says ${label(saved.mandible).toLowerCase()}.`,
      );
    const explained = diagnosis.language_model?.steps.every((step) => step.text);
    const hasModel = !diagnosis.notices.some(({ code }) => code === "NO_LANGUAGE_MODEL");
    const ask =
      may("analyze") &&
      diagnosis.classifier &&
      !explained &&
      button(
        hasModel ? "Ask the language model" : "Reason again",
        () => review.settled && explain(diagnosis),
      );
    element.classList.remove("stale");
    put(element, changed, whole(diagnosis, [unsaved, ask]));
  }

  function refresh() {
    const { settled, work } = review;
    if (settled && settled === shown) return;
    shown = settled;
    running?.abort();
    element.classList.toggle("stale", Boolean(work.film && !settled));
    if (settled && work.draft.dirty) reporting(preview)(settled);
    else if (settled && work.film.analysis.diagnosis) show(work.film.analysis.diagnosis);
    else if (settled || !work.film)
      put(
        element,
        h(
          "p",
          { class: "note" },
          work.film ? "No diagnosis is stored with this revision." : "A diagnosis needs a film.",
        ),
      );
  }
  return { element, refresh, leave: () => running?.abort() };
}
