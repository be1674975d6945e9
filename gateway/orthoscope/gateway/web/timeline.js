// @ts-nocheck
// biome-ignore-all lint: not ported yet
// A patient's page: who they are, and their films and photos over time, case by case.
import { get, may, picture, post } from "./old-api.js";
import { badges } from "./cases.js";
import { button, chooseFiles, h, put, reporting, takeDrops, toast } from "./dom.js";
import { inFull, nameOf, overruled, particulars, stageOf } from "./identity.js";
import { caseName, editImage, moveImage, overruleImage } from "./image-dialogs.js";
import { misfiledIn } from "./overruling.js";
import { deletePatient, editPatient, mergeInto } from "./patient-dialogs.js";
import { addToCase, addToPatient } from "./uploads.js";
import { capitalised, day, years } from "./words.js";

export async function timelinePage(id) {
  const element = h("div", { class: "sheet" });
  let timeline;
  let misfiled;

  // A preview is large, so it is fetched only when it comes into sight.
  const watcher = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      watcher.unobserve(target);
      reporting(async () => (target.src = await picture(target.dataset.path)))();
    }
  });

  async function load() {
    timeline = await get(`patients/${id}/timeline`);
    misfiled = misfiledIn(timeline);
    watcher.disconnect();
    put(
      element,
      heading(),
      aliases(),
      casesInOrder().map(section),
      may("write")
        ? zone()
        : !timeline.cases.length && h("p", { class: "note" }, "This patient has no case."),
    );
  }

  /** A handler that makes a change, and then shows the record as it stands. */
  const changing =
    (change) =>
    async (...given) => {
      try {
        if ((await change(...given)) === null) return;
      } catch (error) {
        if (error.code !== "CONFLICT") throw error;
        toast(
          "Someone else changed this patient, and you now see their change. Check it, and try again.",
          "error",
        );
      }
      await load();
    };

  async function remove() {
    if (await deletePatient(timeline)) location.hash = "#/";
  }

  async function openCase() {
    location.hash = `#/cases/${(await post("cases", { record_id: timeline.record.id })).id}`;
  }

  function heading() {
    const { record, cases } = timeline;
    const about = [
      particulars(record.identity),
      record.population && `${capitalised(record.population)} norms`,
    ]
      .filter((words) => words)
      .join(" · ");
    const actions = [
      button(
        "Edit…",
        changing(() => editPatient(timeline)),
      ),
      button("New case", openCase),
      button(
        "Merge…",
        changing(() => mergeInto(timeline)),
      ),
      button("Delete…", remove),
    ];
    const who = h(
      "div",
      { class: "who" },
      h("h1", {}, nameOf(record, cases[0]?.reference)),
      h("p", { class: "note" }, about || "No ID, birth date or sex is recorded."),
    );
    return h("div", { class: "row" }, who, may("write") && h("div", { class: "row" }, actions));
  }

  function aliases() {
    const alias = ({ identity, overruling }) =>
      h("li", {}, inFull(identity), overruling && h("small", {}, overruled(overruling)));
    const known = timeline.record.aliases;
    return (
      known.length > 0 &&
      h(
        "section",
        { class: "aliases" },
        h("h2", {}, "Also known as"),
        h("ul", {}, known.map(alias)),
      )
    );
  }

  /** By each one's first image. Empty cases come last. */
  function casesInOrder() {
    const byId = new Map(timeline.cases.map((held) => [held.id, held]));
    const ids = new Set([
      ...timeline.images.map(({ case_id }) => case_id),
      ...[...byId.keys()].reverse(),
    ]);
    return [...ids].map((caseId) => byId.get(caseId)).filter((held) => held);
  }

  function section(held) {
    const images = timeline.images.filter(({ case_id }) => case_id === held.id);
    return h(
      "section",
      { class: "visit", "data-case": held.id },
      h(
        "div",
        { class: "row" },
        h("h2", {}, h("a", { href: `#/cases/${held.id}` }, caseName(held, timeline.images))),
        badges(held),
      ),
      h(
        "ul",
        { class: "tiles" },
        images.map((item) => tile(held, item)),
      ),
    );
  }

  function tile(held, { image, is_film, age_years }) {
    const title = `${is_film ? "Film" : "Photo"}, ${image.date ? day(image.date) : "no date"}`;
    const thumbnail = h("img", {
      alt: "",
      "data-path": `cases/${held.id}/images/${image.id}/preview`,
    });
    watcher.observe(thumbnail);
    const isMisfiled = misfiled.includes(image);
    const action = (label, change) =>
      may("write") && button(label, changing(change), { "data-key": `${label} ${image.id}` });
    return h(
      "li",
      { class: "tile" },
      h("a", { href: `#/cases/${held.id}/images/${image.id}` }, thumbnail, title),
      h(
        "small",
        {},
        [age_years ? years(age_years) : "Age unknown", stageOf(image)]
          .filter((words) => words)
          .join(" · "),
      ),
      image.overruling &&
        h(
          "small",
          {},
          `Its header: ${inFull(image.header.identity)}. ${overruled(image.overruling)}`,
        ),
      isMisfiled &&
        h(
          "small",
          {},
          h(
            "span",
            { class: "bad" },
            `Its header names another patient: ${inFull(image.header.identity)}`,
          ),
        ),
      h(
        "div",
        { class: "row" },
        action("Date…", () => editImage(held, image)),
        action("Move…", () => moveImage(held, image, timeline)),
        isMisfiled && action("Same patient…", () => overruleImage(held, image, timeline.record)),
      ),
    );
  }

  const add = changing((files, target) => {
    const caseId = target?.closest("[data-case]")?.dataset.case;
    return caseId
      ? addToCase(files, caseId, timeline.record)
      : addToPatient(files, timeline.record);
  });

  function zone() {
    const about = h(
      "p",
      { class: "note" },
      "Each joins the case of its date. Drop it on a case to put it there.",
    );
    return h(
      "div",
      { class: "zone" },
      h("p", {}, "Drop this patient's films and photos here"),
      chooseFiles("Add images", add, { class: "main" }),
      about,
    );
  }

  await load();
  if (may("write")) takeDrops(element, add);
  return { element, leave: () => watcher.disconnect() };
}
