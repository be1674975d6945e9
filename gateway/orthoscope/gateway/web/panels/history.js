// Who changed the case and when, what changed, and by how much.

import { call } from "../common/api.js";
import { button } from "../common/controls.js";
import { resource } from "../common/resource.js";
import { html, nothing, repeat } from "../common/ui.js";
import { moment } from "../common/words.js";

/** @import { Case, Difference, Revision } from "../openapi.js" */
/** @import { Review } from "../case/review.js" */

const PAGE_SIZE = 20;
const FOLLOWING = ["measurement", "conclusion"]; // the kinds of difference that nobody typed
/** @type {Record<string, string>} */
const ACTIONS = {
  CreateCase: "Opened",
  UpdateCase: "Edited",
  EditCase: "Edited",
  AddFilm: "Film added",
  AddPhoto: "Photo added",
  ImportImage: "Image added",
  UploadImage: "Image added",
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

/** @param {Review} review */
export function historyPanel(review) {
  let wanted = PAGE_SIZE;
  /** @type {Revision[]} Newest first. An earlier page is fetched only when it is asked for. */
  let known = [];
  let token = ""; // of the page after those

  const history = resource(
    async (/** @type {{ case_id: string, revision: number, count: number }} */ asked) => {
      const route = "GET /v1/cases/{case_id}/revisions";
      /** @param {string} [page_token] */
      const page = (page_token) =>
        call(route, { case_id: asked.case_id, page_size: PAGE_SIZE, page_token });
      if (asked.revision > (known[0]?.number ?? 0)) {
        const first = await page();
        [known, token] = [first.revisions, first.next_page_token];
      }
      while (token && known.length < asked.count) {
        const next = await page(token);
        [known, token] = [[...known, ...next.revisions], next.next_page_token];
      }
      return known;
    },
  );

  function showMore() {
    wanted += PAGE_SIZE;
  }

  function view() {
    const { saved } = review.work;
    const {
      value: revisions = [],
      stale,
      error,
    } = history({ case_id: saved.id, revision: saved.revision, count: wanted });
    return html`
      ${error ? html`<p class="callout">${error.message}</p>` : nothing}
      <ol class="history" aria-busy=${stale}>
        ${repeat(
          revisions,
          ({ number }) => number,
          (revision, place) => entry(saved, revision, place === 0),
        )}
      </ol>
      ${token ? button("Show earlier revisions", showMore, { disabled: stale }) : nothing}
    `;
  }
  return { view };
}

/**
 * @param {Case} shown
 * @param {Revision} revision
 * @param {boolean} isLatest
 */
function entry(shown, { number, action, author_name, time, differences }, isLatest) {
  /** @param {Difference} difference */
  const line = (difference) => html`<li>${imageName(shown, difference)}${difference.text}</li>`;
  const title = ACTIONS[action] ?? action;
  const made = differences.filter(({ kind, text }) => !FOLLOWING.includes(kind) && text !== title);
  const followed = differences.filter(({ kind }) => FOLLOWING.includes(kind));
  return html`<li aria-current=${number === shown.revision}>
    <a href="#/cases/${shown.id}${isLatest ? "" : `/${number}`}">Revision ${number}</a>
    <b>${title}</b>
    <small>${author_name}, ${moment(time)}</small>
    ${
      made.length
        ? html`<ul>
            ${made.map(line)}
          </ul>`
        : nothing
    }
    ${
      followed.length
        ? html`<ul class="note" aria-label="What followed">
            ${followed.map(line)}
          </ul>`
        : nothing
    }
  </li>`;
}

/**
 * By its place in the revision that is shown. A case's only film needs no name.
 * @param {Case} shown
 * @param {Difference} difference
 */
function imageName({ films, photos }, { kind, image_id }) {
  if (!image_id || kind === "image") return "";
  const film = films.findIndex(({ image }) => image.id === image_id) + 1;
  const photo = photos.findIndex(({ id }) => id === image_id) + 1;
  if (film) return films.length > 1 ? `Film ${film}: ` : "";
  return photo ? `Photo ${photo}: ` : "An image not shown here: ";
}
