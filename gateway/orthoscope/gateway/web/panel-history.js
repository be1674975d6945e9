// @ts-nocheck
// biome-ignore-all lint: not ported yet
// Who changed the case, and when.
import { all } from "./old-api.js";
import { h, latest, put, table } from "./dom.js";
import { moment } from "./words.js";

const ACTIONS = {
  CreateCase: "Opened",
  UpdateCase: "Details or findings changed",
  AddFilm: "Film added",
  AddPhoto: "Photo added",
  ImportImage: "Image added",
  UpdateImage: "An image's details changed",
  MoveImage: "Image moved",
  UpdatePatient: "The patient's record changed",
  MergePatients: "Patients merged",
  CorrectFilm: "Tracing or scale corrected",
  AnalyzeCase: "Analysed again",
  ApproveCase: "Approved",
  DeleteImage: "Image deleted",
  StoreInstance: "Received by DICOM",
  FetchStudy: "Fetched from the PACS",
};

export function historyPanel({ work }) {
  const element = h("div");
  let shown;
  const load = latest(async () => {
    const revisions = await all(`${work.path}/revisions`, "revisions");
    const rows = revisions.map(({ number, action, author_name, time }, i) => {
      const link = h(
        "a",
        { href: `#/cases/${work.saved.id}${i ? `/${number}` : ""}` },
        `Revision ${number}`,
      );
      const cells = [
        link,
        [ACTIONS[action] ?? action, h("small", {}, `${author_name}, ${moment(time)}`)],
      ];
      return h(
        "tr",
        { class: number === work.saved.revision && "chosen" },
        cells.map((cell) => h("td", {}, cell)),
      );
    });
    put(element, table(["Revision", "Change"], rows));
  });
  return { element, refresh: () => shown !== work.saved && ((shown = work.saved), load()) };
}
