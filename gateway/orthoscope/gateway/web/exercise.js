// @ts-nocheck
// biome-ignore-all lint: not ported yet
// A student's exercise: tracing alone, revising beside the model, and the scores.
import { get, picture, post } from "./old-api.js";
import { ask, button, h, put, table } from "./dom.js";
import { Draft } from "./drafts.js";
import { listenForKeys, showKeys, stepped } from "./keys.js";
import { definitionOf } from "./panel-points.js";
import { scores } from "./scores.js";
import { Viewer } from "./viewer.js";
import { amount } from "./words.js";

const STAGES = {
  STAGE_UNAIDED: [
    "1 of 2: trace alone",
    "Place each point. The model's stay hidden until you submit.",
  ],
  STAGE_ASSISTED: [
    "2 of 2: revise beside the model",
    "The model's points are pink. It is often right, and not always. Keep yours, move it, or take the model's.",
  ],
  STAGE_DONE: ["Finished", "Your points are green, the model's pink and the instructor's yellow."],
};
const ghosts = (points, kind) => points.map(({ x_px, y_px, code }) => ({ x_px, y_px, code, kind }));

export async function exercisePage(id) {
  const path = `exercises/${id}`;
  let [attempt, url] = await Promise.all([get(`${path}/attempt`), picture(`${path}/image`)]);
  const { landmark_codes: codes, film, calibration, title } = attempt.exercise;
  const draft = new Draft(id, attempt.exercise.stage, () => show());
  const stage = () => attempt.exercise.stage;
  const editable = () => stage() !== "STAGE_DONE";
  const find = (list, code) => list.find((point) => point.code === code);
  const points = () =>
    codes
      .map((code) =>
        draft.changes[code]
          ? { code, x_px: draft.changes[code][0], y_px: draft.changes[code][1] }
          : find(editable() ? attempt.unaided : attempt.assisted, code),
      )
      .filter((point) => point);
  const firstLacking = () => codes.find((code) => !find(points(), code)) ?? "";
  let selected = "";

  const owner = {
    scene() {
      const [mine, picking] = [points(), selected && !find(points(), selected)];
      const others = editable() ? attempt.detected : attempt.reference;
      return {
        points: mine,
        selected,
        picking,
        editable: editable(),
        fitWhole: stage() === "STAGE_UNAIDED",
        ghosts: [...ghosts(attempt.detected, "other"), ...ghosts(attempt.reference, "reference")],
        links: others.map((point) => [point, find(mine, point.code)]),
        hint: picking ? `Click where ${definitionOf(selected).name} lies.` : "",
      };
    },
    select: (code) => ((selected = code || firstLacking()), show()),
    move: (code, x, y, gesture) => draft.set({ [code]: [x, y] }, gesture),
    pick: (x, y) => (owner.move(selected, x, y), owner.select("")),
  };
  const [editing, state, panel, card] = [
    h("div", { class: "row" }),
    h("div", { class: "row grow" }),
    h("div", { class: "panel", tabindex: 0 }),
    h("div", { class: "card-holder" }),
  ];
  const viewer = new Viewer(owner, () => editing);

  function goTo(code) {
    owner.select(code);
    if (find(points(), code)) viewer.reveal(find(points(), code));
    viewer.stage.focus({ preventScroll: true });
  }

  function takeModels() {
    const point = editable() && find(attempt.detected, selected);
    if (point) owner.move(selected, point.x_px, point.y_px);
  }

  async function submit() {
    if (
      (await ask("Submit this tracing?", h("p", {}, "It cannot be changed afterwards."), [
        "Submit",
        "Not yet",
      ])) !== "Submit"
    )
      return;
    const landmarks = points().map(({ code, x_px, y_px }) => ({ code, x_px, y_px }));
    attempt = await post(`${path}:submit`, { stage: draft.base, landmarks });
    selected = "";
    draft.saved(stage());
    viewer.fit();
  }

  function apart(code) {
    const [mine, models] = [find(points(), code), find(attempt.detected, code)];
    return (
      Math.hypot(
        mine.x_px - models.x_px,
        (mine.y_px - models.y_px) * (calibration.pixel_aspect ?? 1),
      ) * calibration.mm_per_px
    );
  }

  function show() {
    const [step, advice] = STAGES[stage()];
    const assisted = stage() === "STAGE_ASSISTED";
    const row = (code) => {
      const name = h(
        "button",
        { type: "button", class: "plain", "data-key": code },
        h("b", {}, code),
        ` ${definitionOf(code).name}`,
      );
      const placed = find(points(), code)
        ? h("span", { class: "placed" }, "Placed")
        : h("span", { class: "note" }, "To place");
      const cells = [
        name,
        assisted
          ? [
              draft.changes[code] && h("span", { class: "placed" }, "Changed  "),
              amount(apart(code), "mm"),
            ]
          : placed,
      ];
      return h(
        "tr",
        { class: `choosable${code === selected ? " chosen" : ""}`, onclick: () => goTo(code) },
        cells.map((cell) => h("td", {}, cell)),
      );
    };
    viewer.draw();
    put(
      state,
      h("span", { class: "badge grow-after" }, step),
      editable() && [
        h("span", { class: "note" }, `${points().length} of ${codes.length} placed`),
        button("Submit", submit, { class: "main", disabled: points().length < codes.length }),
      ],
    );
    put(
      editing,
      editable() &&
        h(
          "div",
          { class: "joined" },
          button("Undo", () => draft.undo(), { disabled: !draft.canUndo }),
          button("Redo", () => draft.redo(), { disabled: !draft.canRedo }),
        ),
      button("?", showKeys, { class: "keys", "aria-label": "Keys" }),
    );
    put(
      panel,
      h("p", {}, advice),
      editable()
        ? table(["Point", assisted ? ">From the model's" : ">State"], codes.map(row))
        : scores(attempt.results),
    );
    put(
      card,
      selected &&
        h(
          "section",
          { class: "card", "aria-label": "The chosen point" },
          h("h2", {}, `${selected} · ${definitionOf(selected).name}`),
          h("p", {}, definitionOf(selected).definition),
          assisted &&
            h(
              "div",
              { class: "row" },
              button("Take the model's (T)", takeModels),
              button("Keep my first", () => draft.set({ [selected]: undefined }), {
                disabled: !draft.changes[selected],
              }),
            ),
        ),
    );
  }

  if (draft.base !== stage()) draft.saved(stage()); // another tab has submitted that tracing
  owner.select("");
  viewer.show(url, { ...film, negative: false }, calibration.pixel_aspect);
  const leave = listenForKeys(draft, {
    t: takeModels,
    n: () => goTo(stepped(codes, selected, 1)),
    "]": () => goTo(stepped(codes, selected, 1)),
    "[": () => goTo(stepped(codes, selected, -1)),
  });
  const bar = h("div", { class: "bar" }, h("h1", {}, title), state);
  return {
    element: h(
      "div",
      { class: "workspace" },
      bar,
      viewer.element,
      h("aside", { "aria-label": "Exercise" }, panel, card),
    ),
    leave,
  };
}
