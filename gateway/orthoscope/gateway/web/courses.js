// @ts-nocheck
// biome-ignore-all lint: not ported yet
// The list of exercises, and a class's results.
import { all, call, get, may } from "./old-api.js";
import { ask, button, h, table } from "./dom.js";
import { isUnsaved } from "./drafts.js";
import { scores } from "./scores.js";

const STAGES = {
  STAGE_UNAIDED: ["", "Not submitted"],
  STAGE_ASSISTED: ["warn", "Half done"],
  STAGE_DONE: ["good", "Finished"],
};

async function remove(exercise) {
  const warning = h("p", {}, "Every student's work on it is deleted too. This cannot be undone.");
  if ((await ask("Delete this exercise?", warning, ["Keep it", "Delete"])) !== "Delete") return;
  await call("DELETE", `exercises/${exercise.id}`);
  dispatchEvent(new Event("hashchange"));
}

export async function exercisesPage() {
  const courses = Map.groupBy(await all("exercises", "exercises"), ({ course }) => course);
  const row = (exercise) => [
    h("a", { href: `#/learn/${exercise.id}` }, exercise.title),
    [
      h("span", { class: `badge ${STAGES[exercise.stage][0]}` }, STAGES[exercise.stage][1]),
      isUnsaved(exercise.id) && h("span", { class: "badge bad" }, "Unsaved changes"),
    ],
    [
      `${exercise.landmark_codes.length} `,
      may("teach") && button("Delete", () => remove(exercise)),
    ],
  ];
  const sections = [...courses].map(([course, exercises]) => [
    h(
      "div",
      { class: "row" },
      h("h2", { class: "grow" }, course || "No course"),
      may("teach") &&
        h("a", { href: `#/course/${encodeURIComponent(course)}` }, "The class's results"),
    ),
    table(["Exercise", "Your work", ">Points"], exercises.toReversed().map(row), {
      class: "roomy",
    }),
  ]);
  const help =
    may("teach") &&
    h(
      "p",
      { class: "note" },
      "Make an exercise from the menu of an approved case. Make each student a key with ",
      h("code", {}, "orthoscope keys create NAME --scope learn"),
      ".",
    );
  const about = h(
    "p",
    {},
    "Trace a film alone, then revise it beside the model's points. Both tracings are scored against the instructor's.",
  );
  return {
    element: h(
      "div",
      { class: "sheet" },
      h("h1", {}, "Learn"),
      about,
      help,
      sections,
      !courses.size && h("p", { class: "note" }, "There is no exercise yet."),
    ),
  };
}

export async function coursePage(course) {
  const results = await get("courseResults", { course });
  const counts = h(
    "p",
    { class: "note" },
    `Students: ${results.students}. Finished attempts: ${results.attempts}.`,
  );
  return {
    element: h(
      "div",
      { class: "sheet", tabindex: 0 },
      h("h1", {}, course || "Results"),
      counts,
      results.attempts && scores(results, true),
    ),
  };
}
