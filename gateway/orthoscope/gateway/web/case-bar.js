// @ts-nocheck
// biome-ignore-all lint: not ported yet
// The bar above a case: whose it is, and saving, approving and downloading it.
import { call, download, get, may, post } from "./old-api.js";
import { badge } from "./cases.js";
import { ask, button, chooseFiles, field, h, put, select, sync, toast } from "./dom.js";
import { filmBar } from "./film-bar.js";
import { nameOf, particulars, patientLink, SEXES } from "./identity.js";
import { overruleImage } from "./image-dialogs.js";
import { misfiledIn } from "./overruling.js";
import { partOf } from "./work.js";

const DOWNLOADS = [
  ["PDF report", "report", "pdf", "pdf"],
  ["CSV table", "report", "csv", "csv"],
  ["Tracing as PNG", "report", "png", "png"],
  ["DICOM results", "dicom", "", "zip"],
];

export function caseBar(review) {
  const { work } = review;
  const { draft } = work;
  const disabled = !work.editable;
  const set = (name, value) => draft.set({ [name]: value }, name);
  const reference = h("input", {
    class: "reference",
    "aria-label": "The case's reference",
    placeholder: "Reference",
    maxlength: 200,
    disabled,
    oninput: () => set("reference", reference.value),
  });
  const sex = select(SEXES, "", (value) => set("patient/sex", value), {
    "aria-label": "Sex",
    disabled,
  });
  const [state, actions, title] = [
    h("div", { class: "row grow" }),
    h("div", { class: "row" }),
    h("h1", { class: "unseen" }),
  ];
  const [whose, details] = [h("div", { class: "whose" }), filmBar(review)];
  const menu = h("div", {
    class: "menu",
    popover: true,
    id: "case-menu",
    onclick: () => menu.hidePopover(),
  });

  async function approve() {
    const seen = draft.base;
    const unchecked = work.saved.films
      .flatMap((film) => work.points(film))
      .filter((point) => point.needs_review);
    const warning = h(
      "p",
      {},
      `The model is unsure of ${unchecked.map((point) => point.code).join(", ")}, and nobody has moved or confirmed them.`,
    );
    if (
      unchecked.length &&
      (await ask("Approve this case?", warning, ["Approve", "Cancel"])) !== "Approve"
    )
      return;
    const parts = new Set(Object.keys(draft.changes).map(partOf));
    if (!(await review.save())) return;
    if (work.saved.revision > seen + parts.size)
      return toast(
        "The case now holds someone else's changes too. Check them, and approve again.",
        "error",
      );
    try {
      work.adopt(
        await current(() => post(`${work.path}:approve`, { base_revision: work.saved.revision })),
      );
    } catch (error) {
      if (error.code !== "ANOTHER_PATIENT" || !work.editable) throw error;
      toast(error.message, "error");
      const timeline = await get(`patients/${work.saved.record.id}/timeline`);
      const [image] = misfiledIn({
        ...timeline,
        images: timeline.images.filter(({ case_id }) => case_id === work.saved.id),
      });
      if (image) await overrule(image);
    }
  }

  async function overrule(image) {
    const saved = await current(() => overruleImage(work.saved, image, work.saved.record));
    if (saved) work.adopt(saved);
  }

  /** After a conflict, the page shows what the other person made of the case. */
  async function current(change) {
    try {
      return await change();
    } catch (error) {
      if (error.code !== "CONFLICT") throw error;
      toast(
        "Someone else changed this case, and you now see their revision. Check it, and try again.",
        "error",
      );
      return call("GET", work.path);
    }
  }

  async function fetchFile(route, format, suffix) {
    const warning = h("p", {}, "A download holds only what is saved.");
    if (
      draft.dirty &&
      ((await ask("Save first?", warning, ["Save and download", "Cancel"])) !==
        "Save and download" ||
        !(await review.save()))
    )
      return;
    const query = { film_id: work.film?.image.id, revision: work.saved.revision, format };
    await download(
      `${work.path}/${route}`,
      query,
      `${work.reference || work.saved.record.identity?.name || "case"}-${work.saved.revision}.${suffix}`,
    );
  }

  async function makeExercise() {
    const [name, course] = [
      h("input", { maxlength: 200, required: true }),
      h("input", { maxlength: 200, required: true }),
    ];
    const about = h(
      "p",
      { class: "note" },
      "Students get the film without its header or margins, and are scored against this tracing. They see the title, so name no patient.",
    );
    if (
      (await ask(
        "Make an exercise",
        [field("Title", name), field("Course", course), about],
        ["Make it", "Cancel"],
      )) !== "Make it"
    )
      return;
    await post(`${work.path}/exercises`, {
      film_id: work.film.image.id,
      title: name.value,
      course: course.value,
    });
    toast("The exercise is under Learn.");
  }

  async function remove(what, words, then) {
    if (
      (await ask(`Delete this ${what}?`, h("p", {}, `${words} This cannot be undone.`), [
        "Keep it",
        "Delete",
      ])) === "Delete"
    )
      await then();
  }
  const removeImage = (what, id) =>
    remove(what, "Its file is deleted.", async () =>
      work.adopt(
        await current(() =>
          call("DELETE", `${work.path}/images/${id}`, {
            query: { base_revision: work.saved.revision },
          }),
        ),
      ),
    );
  const removeCase = () =>
    remove("case", "Its images, revisions and exercises go with it.", async () => {
      await call("DELETE", work.path);
      draft.saved(0);
      location.hash = "#/";
    });
  const [adding, picker] = chooseFiles("Add a film or photos…", (files) => review.add(files));

  function refresh() {
    const { saved, film } = work;
    title.textContent = work.reference || nameOf(saved.record);
    put(
      whose,
      patientLink(saved.record, saved.reference),
      h("small", {}, particulars(saved.record.identity)),
    );
    details.refresh();
    sync(reference, work.reference);
    sync(sex, work.patient().sex ?? "SEX_UNSPECIFIED");
    put(
      state,
      draft.dirty ? h("span", { class: "badge bad" }, "Unsaved changes") : badge(saved),
      h("span", { class: "note revision" }, `Revision ${saved.revision}`),
      work.isPast && h("a", { href: `#/cases/${saved.id}` }, "Go to the latest"),
    );
    put(
      actions,
      work.editable && [
        saved.status === "CASE_STATUS_INCOMPLETE" &&
          button("Analyse again", async () => work.adopt(await post(`${work.path}:analyze`, {}))),
        button("Save", () => review.save(), {
          disabled: !draft.dirty,
          class: draft.dirty && "main",
        }),
      ],
      !work.isPast &&
        may("approve") &&
        button("Approve", approve, {
          disabled: saved.status !== "CASE_STATUS_ANALYZED" || (saved.approval && !draft.dirty),
          class: !draft.dirty && "main",
        }),
      h("button", { type: "button", popovertarget: "case-menu", "data-key": "menu" }, "Download ▾"),
    );
    put(
      menu,
      DOWNLOADS.map(([label, ...how], i) =>
        button(label, () => fetchFile(...how), {
          disabled: !film && (i > 0 || !saved.photos.length),
        }),
      ),
      work.editable && [
        h("hr"),
        adding,
        may("teach") &&
          button("Make an exercise…", makeExercise, {
            disabled: !film || !saved.approval || draft.dirty,
            title: "From an approved case",
          }),
        button(
          "Discard unsaved changes",
          () =>
            draft.set(
              Object.fromEntries(Object.keys(draft.changes).map((name) => [name, undefined])),
            ),
          { disabled: !draft.dirty },
        ),
        button("Delete this film…", () => removeImage("film", film.image.id), { disabled: !film }),
        button("Delete the case…", removeCase),
      ],
    );
  }
  if (!work.isPast && !may("approve"))
    details.element.append(
      h(
        "span",
        { class: "note lacking" },
        "This key cannot approve: it lacks the scope ",
        h("code", {}, "approve"),
        ".",
      ),
    );
  const line = h("div", { class: "case-line" }, whose, reference, sex, state, actions);
  return {
    element: h("div", { class: "bar" }, title, line, details.element, menu, picker),
    refresh,
    removeImage,
    overrule,
  };
}
