// A scale from two marks on the film's ruler, and the way back from one that a person gave.

import { button, field } from "../common/controls.js";
import { askAndDo } from "../common/dialogs.js";
import { numberInput, readNumber } from "../common/forms.js";
import { nothing, toast } from "../common/ui.js";

/** @import { CaseFilm } from "../openapi.js" */
/** @import { Pixel } from "../viewer/scene.js" */
/** @import { Work } from "./work.js" */

const MIN_APART_PX = 20;
const LENGTH_MM = { min: 1, max: 300 };

/**
 * @param {Work} work
 * @param {CaseFilm} film
 * @param {number | null} mm_per_px
 */
function setScale(work, { image }, mm_per_px) {
  work.set({ [`${image.id}/scale`]: mm_per_px, [`${image.id}/use_scale`]: null });
}

/**
 * @param {Work} work
 * @param {CaseFilm} film
 * @param {Pixel[]} marks
 */
export async function askForScale(work, film, [a, b]) {
  const aspect = film.analysis.calibration?.pixel_aspect ?? 1;
  const pixels = Math.hypot(a.x_px - b.x_px, (a.y_px - b.y_px) * aspect);
  if (pixels < MIN_APART_PX)
    return toast("Those two marks are too close together to give a scale.", "error");
  const view = () =>
    field(
      "Millimetres between the two marks",
      numberInput("length", { ...LENGTH_MM, required: true }),
    );
  const length = await askAndDo(
    "Set the scale",
    view,
    "Set the scale",
    (fields) => readNumber(fields.length, LENGTH_MM).value,
  );
  if (length) setScale(work, film, Number((length / pixels).toPrecision(5)));
}

/**
 * Nothing unless a person has given or chosen the film's scale.
 * @param {Work} work
 * @param {CaseFilm} film
 */
export function scaleUndoing(work, film) {
  const isAPersons = ["scale", "use_scale"].some((name) => work.get(`${film.image.id}/${name}`));
  if (!work.editable || !isAPersons) return nothing;
  const hasOwn = film.detection?.calibration?.mm_per_px;
  return button(hasOwn ? "Go back to the film's own scale" : "Remove this scale", () =>
    setScale(work, film, null),
  );
}
