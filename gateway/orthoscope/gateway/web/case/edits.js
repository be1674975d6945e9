// Each thing that a person can edit in a case, by its name: where it is stored, how it is sent,
// and how it is written. All else about an edit is the same for every kind, and is in work.js.
// Null is for none: it clears a field, or gives it back to the file and the model.

import { capitalised, day, figure } from "../common/words.js";

/** @import { Case, CaseEditsInput, CaseFilm, Image, ScaleChoice } from "../openapi.js" */

/**
 * @template Value
 * @typedef {object} Field
 * @property {string} label
 * @property {Value | null | undefined} saved
 * @property {(request: CaseEditsInput, value: Value | null) => void} write
 * @property {(value: Value) => string} [show]
 * @property {(one: Value, other: Value) => string} [apart] How far two values differ.
 * @property {string} [none] What null is called.
 * @property {(value: Value | null) => Value | null} [stored] The value as the server will keep it.
 * @property {unknown} [replaces] All that saving it replaces, if that is more than `saved`.
 */

/**
 * A reshaped outline.
 * @typedef {object} Nodes
 * @property {number[]} x_px
 * @property {number[]} y_px
 * @property {{ code: string, x_px: number, y_px: number }[]} [drawnWith] Where those of its points
 *   were that have moved since.
 */

const ENUM = /^(SEX|MOLAR_RELATION|DENTITION|POSTERIOR_CROSSBITE|TREATMENT_STAGE|SCALE_CHOICE)_/;
const MODELS = "The model's";

/**
 * @param {Case} saved
 * @returns {Field<string>}
 */
const reference = (saved) => ({
  label: "Reference",
  saved: saved.reference,
  write: (request, value) => Object.assign(detailsIn(request), { reference: value ?? "" }),
});

/**
 * The server replaces the whole part.
 * @param {Case} saved
 * @param {"patient" | "findings"} part
 * @param {string} name
 * @returns {Field<unknown>}
 */
const detail = (saved, part, name) => ({
  label: labelOf(name),
  saved: Reflect.get(saved[part] ?? {}, name),
  stored: (value) => (Array.isArray(value) ? value.toSorted() : value),
  write(request, value) {
    const details = detailsIn(request);
    const whole = { ...(details[part] ?? saved[part]), [name]: value ?? undefined };
    Object.assign(details, { [part]: whole });
  },
});

/**
 * @param {Case} saved
 * @param {string} image_id
 * @param {string} conclusion
 * @returns {Field<{ value: string, reason: string }>}
 */
function override(saved, image_id, conclusion) {
  const found = saved.overrides.find(
    (one) => one.image_id === image_id && one.conclusion === conclusion,
  );
  return {
    label: labelOf(conclusion),
    saved: found && { value: found.value, reason: found.reason },
    none: MODELS,
    stored: (word) => word && { value: word.value, reason: word.reason.trim() },
    show: ({ value, reason }) => labelOf(value) + (reason ? ` (“${reason}”)` : ""),
    write(request, word) {
      const details = detailsIn(request);
      details.overrides = [...(details.overrides ?? []), { image_id, conclusion, ...word }];
    },
  };
}

/**
 * @param {Image} image
 * @param {string} name
 * @returns {Field<unknown>}
 */
function imageDetail(image, name) {
  const cleared = { date: "", age_years: 0, stage: "TREATMENT_STAGE_UNSPECIFIED" }[name];
  const isDate = name === "date";
  return {
    label: labelOf(name),
    saved: Reflect.get(image, name),
    stored: (value) => (isDate ? (value ?? image.header?.date) : value),
    show: (value) => (isDate ? day(String(value)) : plainly(value)),
    write(request, value) {
      request.images ??= [];
      const entry = entryIn(request.images, "image_id", image.id);
      Object.assign(entry, { [name]: value ?? cleared });
    },
  };
}

/**
 * @param {CaseFilm} film
 * @param {string} code
 * @returns {Field<number[]>}
 */
function point(film, code) {
  const placed = film.corrections?.landmarks.find((one) => one.code === code);
  return {
    label: `Point ${code}`,
    saved: placed && [placed.x_px ?? 0, placed.y_px ?? 0],
    none: MODELS,
    show: ([x, y]) => `(${figure(x)}, ${figure(y)}) px`,
    apart([x, y], [otherX, otherY]) {
      const { mm_per_px, pixel_aspect = 1 } = film.analysis.calibration;
      const pixels = Math.hypot(x - otherX, (y - otherY) * pixel_aspect);
      return `${figure(pixels * (mm_per_px || 1))} ${mm_per_px ? "mm" : "px"} apart`;
    },
    write(request, place) {
      const entry = correctionIn(request, film);
      if (place) {
        const [x_px, y_px] = place;
        entry.landmarks = [
          ...(entry.landmarks ?? []),
          { code, x_px, y_px, origin: "ORIGIN_PLACED" },
        ];
      } else entry.reset_landmarks = [...(entry.reset_landmarks ?? []), code];
    },
  };
}

/**
 * @param {CaseFilm} film
 * @param {string} code
 * @returns {Field<Nodes | "removed">}
 */
function outline(film, code) {
  const placed = film.corrections?.outlines.find((one) => one.code === code);
  const isRemoved = film.corrections?.removed_outlines.includes(code);
  /** @param {number[]} row */
  const middle = (row) => figure(row.reduce((sum, at) => sum + at) / row.length);
  return {
    label: `Outline of the ${code.replaceAll("_", " ")}`,
    saved: isRemoved ? "removed" : placed && { x_px: placed.x_px, y_px: placed.y_px },
    none: MODELS,
    show: (value) =>
      value === "removed"
        ? "Left out"
        : `Reshaped, about x ${middle(value.x_px)}, y ${middle(value.y_px)} px`,
    write(request, value) {
      const entry = correctionIn(request, film);
      if (value === "removed") entry.remove_outlines = [...(entry.remove_outlines ?? []), code];
      else if (value) {
        const { drawnWith: landmarks, ...nodes } = value;
        entry.outlines = [...(entry.outlines ?? []), { code, ...nodes, origin: "ORIGIN_PLACED" }];
        if (landmarks) entry.drawn_with = [...(entry.drawn_with ?? []), { code, landmarks }];
      } else entry.reset_outlines = [...(entry.reset_outlines ?? []), code];
    },
  };
}

/**
 * The server takes a new scale, or none, to end the earlier magnification and choice too.
 * @param {CaseFilm} film
 */
function scaleOf({ corrections }) {
  const { mm_per_px, magnification, use_scale } = corrections ?? {};
  return { mm_per_px, magnification, use_scale: orNull(use_scale) ?? undefined };
}

/**
 * @param {CaseFilm} film
 * @returns {Field<number>}
 */
function scale(film) {
  const { mm_per_px, magnification = 1 } = scaleOf(film);
  return {
    label: "Scale",
    saved: mm_per_px && mm_per_px / magnification,
    replaces: scaleOf(film),
    none: "The film's own",
    show: (value) => `${Number(value.toPrecision(4))} mm a pixel`,
    write(request, value) {
      const given = { reset_scale: true, mm_per_px: value ?? undefined, magnification: undefined };
      Object.assign(correctionIn(request, film), given);
    },
  };
}

/**
 * @param {CaseFilm} film
 * @returns {Field<ScaleChoice>}
 */
function scaleChoice(film) {
  const { mm_per_px, magnification } = scaleOf(film);
  return {
    label: "The scale in use",
    saved: film.corrections?.use_scale,
    replaces: scaleOf(film),
    none: "Not chosen",
    write(request, choice) {
      const entry = correctionIn(request, film);
      if (choice) entry.use_scale = choice;
      else if (!entry.reset_scale)
        Object.assign(entry, { reset_scale: true, mm_per_px, magnification });
    },
  };
}

/**
 * @param {CaseFilm} film
 * @returns {Field<boolean>}
 */
const checked = (film) => ({
  label: "The tracing is vouched for",
  saved: film.corrections?.checked || null,
  none: "No",
  stored: (value) => value || null,
  write: (request, value) =>
    Object.assign(correctionIn(request, film), { checked: Boolean(value) }),
});

/**
 * @param {CaseFilm} film
 * @returns {Field<number>}
 */
const cervicalStage = (film) => ({
  label: "Cervical stage",
  saved: film.corrections?.cervical_stage || null,
  none: "Not entered",
  show: (stage) => `CS${stage}`,
  write: (request, stage) =>
    Object.assign(correctionIn(request, film), { cervical_stage: stage ?? 0 }),
});

/** By the second part of a name such as "FILM/point/N". */
const OF_A_FILM = {
  point,
  outline,
  scale,
  use_scale: scaleChoice,
  checked,
  cervical_stage: cervicalStage,
};

/**
 * The image that a name is of, or "" for the case itself.
 * @param {string} name
 */
export function imageIdOf(name) {
  const [first, second] = name.split("/");
  if (first === "override") return second;
  return ["reference", "patient", "findings"].includes(first) ? "" : first;
}

/**
 * @param {Case} saved
 * @param {string} name
 */
function kindOf(saved, name) {
  const [first, second, third] = name.split("/");
  const imageId = imageIdOf(name);
  const film = saved.films.find(({ image }) => image.id === imageId);
  const image = film?.image ?? saved.photos.find(({ id }) => id === imageId);
  if (imageId && !image) return undefined;
  if (first === "reference") return reference(saved);
  if (first === "patient" || first === "findings") return detail(saved, first, second);
  if (first === "override") return override(saved, second, third);
  if (image && second === "image") return imageDetail(image, third);
  const make = OF_A_FILM[/** @type {keyof typeof OF_A_FILM} */ (second)];
  if (!film || !make) throw new Error(`Nothing is called ${name}.`);
  return make(film, third);
}

/**
 * What a name stands for in a case. Undefined if its image is no longer there.
 * @param {Case} saved
 * @param {string} name
 */
export function fieldOf(saved, name) {
  const kind = /** @type {Field<unknown> | undefined} */ (kindOf(saved, name));
  if (!kind) return undefined;
  const { label, write, show = plainly, none = "Empty", stored = (value) => value } = kind;
  const value = orNull(kind.saved);
  return {
    label,
    write,
    saved: value,
    apartFrom: (/** @type {unknown} */ other) =>
      (value && other && kind.apart?.(value, other)) || "",
    replaces: kind.replaces ?? value,
    stored: (/** @type {unknown} */ given) => orNull(stored(orNull(given))),
    show: (/** @type {unknown} */ given) => (given === null ? none : show(given)),
  };
}

/**
 * The API has several ways of saying that there is none.
 * @param {unknown} value
 */
function orNull(value) {
  const isUnspecified = ENUM.test(String(value)) && String(value).endsWith("_UNSPECIFIED");
  const isEmpty = value === "" || (Array.isArray(value) && value.length === 0);
  return isUnspecified || isEmpty ? null : (value ?? null);
}

/** @param {string} name Such as "upper_crowding_mm". */
const labelOf = (name) => capitalised(name.replace(/_(mm|years)$/, ", $1").replaceAll("_", " "));

/** @param {unknown} value */
function plainly(value) {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (Array.isArray(value)) return value.join(", ");
  const text = String(value);
  if (!ENUM.test(text)) return text;
  const words = labelOf(text.replace(ENUM, "").toLowerCase());
  return words.replace(/\bi+$/, (numeral) => numeral.toUpperCase());
}

/** @param {CaseEditsInput} request */
function detailsIn(request) {
  request.details ??= {};
  return request.details;
}

/**
 * @param {CaseEditsInput} request
 * @param {CaseFilm} film
 */
function correctionIn(request, film) {
  request.films ??= [];
  return entryIn(request.films, "film_id", film.image.id);
}

/**
 * Adds it if it is not there.
 * @template {object} Entry
 * @param {Entry[]} entries
 * @param {keyof Entry} key
 * @param {string} id
 */
function entryIn(entries, key, id) {
  const found = entries.find((entry) => entry[key] === id);
  if (found) return found;
  const added = /** @type {Entry} */ ({ [key]: id });
  entries.push(added);
  return added;
}
