// @ts-nocheck
// biome-ignore-all lint: not ported yet
// A case as it is being edited: what is saved, the draft on top of it, and saving that draft.
import { byDate, hasAnothersHeader, ownAge } from "./ages.js";
import { call, get, may, post } from "./old-api.js";
import { ask, h } from "./dom.js";
import { Draft } from "./drafts.js";

// A draft's names: "reference", "patient/age_years", "findings/notes", "FILM/point/N", "FILM/scale",
// "FILM/use_scale", "FILM/checked", and "FILM/image/date", "FILM/image/age_years" and "FILM/image/stage".
// Null clears a field, and gives a point or the scale back to the file and the model.
const under = (changes, prefix) =>
  Object.entries(changes)
    .filter(([name]) => name.startsWith(prefix))
    .map(([name, value]) => [name.slice(prefix.length), value]);
const merged = (saved, changes, prefix) =>
  Object.fromEntries(
    Object.entries({ ...saved, ...Object.fromEntries(under(changes, prefix)) }).filter(
      ([, value]) => value !== null,
    ),
  );
const placed = (code, [x_px, y_px]) => ({ code, x_px, y_px, origin: "ORIGIN_PLACED" });

/** The request that saves a change: "case", "FILM/image", or "FILM" for its corrections. Each makes a revision. */
export function partOf(name) {
  const [first, second] = name.split("/");
  if (["reference", "patient", "findings"].includes(first)) return "case";
  return second === "image" ? `${first}/image` : first;
}

export class Work {
  #saving = false;

  /** `isPast` is for an earlier revision, which is only shown. */
  constructor(saved, isPast, onchange) {
    /** @type {import("./openapi.js").Case} */
    this.saved = saved;
    /** @type {boolean} */
    this.isPast = isPast;
    /** @type {boolean} */
    this.editable = may("write") && may("analyze") && !isPast;
    this.draft = new Draft(isPast ? "past" : saved.id, saved.revision, onchange);
    const images = saved.films.map(({ image }) => image).toSorted(byDate(saved.record));
    this.filmId = (images.findLast(({ date }) => date) ?? images.at(-1))?.id;
  }

  get path() {
    return `cases/${this.saved.id}`;
  }

  get film() {
    return (
      this.saved.films.find((film) => film.image.id === this.filmId) ?? this.saved.films.at(-1)
    );
  }

  get reference() {
    return this.draft.changes.reference ?? this.saved.reference;
  }

  get findings() {
    return merged(this.saved.findings, this.draft.changes, "findings/");
  }

  /** A film's image, with its unsaved date, age and stage. */
  image(film = this.film) {
    const image = merged(film.image, this.draft.changes, `${film.image.id}/image/`);
    return { ...image, date: image.date || (image.header?.date ?? "") };
  }

  /** Gives { years, source }, or null. The case's age is only for a film that has none. */
  age(film = this.film) {
    const own = film && ownAge(this.image(film), this.saved.record);
    if (own) return own;
    const fromEarlierStore = film && !film.image.header && film.detection?.patient?.age_years;
    if (fromEarlierStore) return { years: fromEarlierStore, source: "from the film's header" };
    const { age_years } = merged(this.saved.patient, this.draft.changes, "patient/");
    return age_years ? { years: age_years, source: "as given for the case" } : null;
  }

  /** As saving would make it: the case's word, over the record's, over the film's header. */
  patient(film = this.film) {
    const given = merged(this.saved.patient, this.draft.changes, "patient/");
    const { identity, population } = this.saved.record;
    const ofHeader = film && !hasAnothersHeader(film.image) && film.detection?.patient?.sex;
    const sex = [given.sex, identity?.sex, ofHeader].find(
      (each) => each && each !== "SEX_UNSPECIFIED",
    );
    return { age_years: this.age(film)?.years, sex, population: given.population || population };
  }

  /** @type {Map<string, { text: string, fault: string }>} */
  typed = new Map();

  /** @param {string} name */
  get(name) {
    return name in this.draft.changes
      ? this.draft.changes[name]
      : JSON.parse(valueOf(this.saved, name) ?? "null");
  }

  /** @param {Record<string, unknown>} edits @param {unknown} [gesture] */
  set(edits, gesture) {
    this.draft.set(edits, gesture ?? null);
  }

  /** @param {string} name @param {string} text @param {{ value?: unknown, fault?: string }} read */
  type(name, text, { value, fault = "" }) {
    this.typed.set(name, { text, fault });
    this.set({ [name]: fault ? undefined : value }, name);
  }

  /** @param {string} name */
  endTyping(name) {
    if (!this.typed.get(name)?.fault) this.typed.delete(name);
  }

  /** @returns {boolean} */
  get dirty() {
    return this.draft.dirty;
  }

  /** Sets the shown film's date, age_years or stage. */
  setDetail(name, value) {
    const { image } = this.film;
    const key = `${image.id}/image/${name}`;
    this.draft.set({ [key]: value === (image[name] ?? null) ? undefined : value }, key);
  }

  points(film = this.film) {
    const points = new Map(film?.analysis.landmarks.map((point) => [point.code, point]));
    for (const [code, place] of under(this.draft.changes, `${film?.image.id}/point/`)) {
      points.set(
        code,
        place
          ? placed(code, place)
          : film.detection?.landmarks.find((point) => point.code === code),
      );
    }
    return [...points.values()].filter((point) => point);
  }

  /** The request that measures a film as it now stands. */
  tracing(film = this.film) {
    return {
      landmarks: this.points(film),
      calibration: this.#calibration(film),
      checked: this.checked(film),
      patient: this.patient(film),
      norm_set: this.saved.norm_set,
    };
  }

  checked(film = this.film) {
    return this.draft.changes[`${film.image.id}/checked`] ?? film.corrections?.checked ?? false;
  }

  /** As saving would make it: a new scale is compared with the others, unless it ends their conflict. */
  #calibration(film) {
    const { scale: mm_per_px, use_scale } = Object.fromEntries(
      under(this.draft.changes, `${film.image.id}/`),
    );
    const { calibration: saved, notices } = film.analysis;
    if (!mm_per_px) return { ...saved, choice: use_scale ?? saved.choice };
    const endsConflict = notices.some(({ code }) => code === "SCALE_CONFLICT");
    return {
      mm_per_px,
      pixel_aspect: saved.pixel_aspect,
      readings: saved.readings,
      choice: use_scale ?? (endsConflict ? "SCALE_CHOICE_GIVEN" : undefined),
    };
  }

  setPoint(code, place, gesture) {
    const isSaved = this.film.corrections?.landmarks.some((point) => point.code === code);
    this.draft.set(
      { [`${this.film.image.id}/point/${code}`]: place ?? (isSaved ? null : undefined) },
      gesture,
    );
  }

  /** Takes in a revision that this tab made beside the draft. If it skips one, the draft stays behind. */
  adopt(saved) {
    const follows = !this.draft.dirty || saved.revision <= this.draft.base + 1;
    this.saved = saved;
    this.draft.saved(follows ? saved.revision : this.draft.base, {});
  }

  /** Says whether all is saved. */
  async save() {
    if (this.#saving) return false;
    this.#saving = true;
    try {
      while (this.draft.dirty) {
        try {
          await this.#savePart();
        } catch (error) {
          if (error.code !== "CONFLICT") throw error;
          if (!(await this.#settle())) return false;
        }
      }
      return true;
    } finally {
      this.#saving = false;
    }
  }

  async #savePart() {
    const { changes, base: base_revision } = this.draft;
    const part = partOf(Object.keys(changes)[0]);
    const sent = Object.fromEntries(
      Object.entries(changes).filter(([name]) => partOf(name) === part),
    );
    const [filmId, isImage] = part.split("/");
    const isDeleted =
      !this.saved.films.some((film) => film.image.id === filmId) &&
      base_revision === this.saved.revision;
    if (part === "case") this.saved = await this.#saveCase(sent, base_revision);
    else if (!isDeleted)
      this.saved = await (isImage
        ? this.#saveImage(filmId, sent, base_revision)
        : this.#saveCorrections(filmId, sent, base_revision));
    this.draft.saved(this.saved.revision, sent);
  }

  #saveCase(sent, base_revision) {
    const whole = (name) =>
      under(sent, `${name}/`).length ? merged(this.saved[name], sent, `${name}/`) : undefined;
    return call("PATCH", this.path, {
      body: {
        base_revision,
        reference: sent.reference,
        patient: whole("patient"),
        findings: whole("findings"),
      },
    });
  }

  #saveImage(filmId, sent, base_revision) {
    const details = Object.fromEntries(under(sent, `${filmId}/image/`));
    if (details.age_years === null) details.age_years = 0;
    return call("PATCH", `${this.path}/images/${filmId}`, { body: { base_revision, ...details } });
  }

  /** The answer is brief: it leaves out the other films and the photos' assessments, which have not changed. */
  async #saveCorrections(filmId, sent, base_revision) {
    const points = under(sent, `${filmId}/point/`);
    const answer = await post(`${this.path}/films/${filmId}:correct`, {
      base_revision,
      landmarks: points.filter(([, place]) => place).map(([code, place]) => placed(code, place)),
      reset_landmarks: points.filter(([, place]) => !place).map(([code]) => code),
      mm_per_px: sent[`${filmId}/scale`],
      use_scale: sent[`${filmId}/use_scale`],
      checked: sent[`${filmId}/checked`],
      brief: true,
    });
    if (answer.revision !== this.saved.revision + 1) return get(this.path); // a repeat, after someone else's change
    const films = this.saved.films.map((film) =>
      film.image.id === filmId ? answer.films[0] : film,
    );
    return { ...answer, films, assessed_photos: this.saved.assessed_photos };
  }

  /** Someone else saved first. Says whether to go on. */
  async #settle() {
    const [before, theirs] = await Promise.all([
      get(this.path, { revision: this.draft.base }),
      get(this.path),
    ]);
    const both = Object.keys(this.draft.changes).filter(
      (name) => valueOf(before, name) !== valueOf(theirs, name),
    );
    const names = both.map((name) => name.split("/").at(-1).replaceAll("_", " "));
    const choice = await ask(
      "Someone else changed this case",
      [
        h(
          "p",
          {},
          `${theirs.change.author_name} saved revision ${theirs.revision} while you were editing revision ${before.revision}.`,
        ),
        h(
          "p",
          {},
          both.length
            ? `You both changed: ${names.join(", ")}. Saving replaces theirs there, and keeps the rest of their work.`
            : "You changed different things, so saving keeps both.",
        ),
        theirs.films.length < before.films.length &&
          h("p", {}, "They deleted a film. Any changes of yours to it go with it."),
      ],
      ["Save mine on top", "Discard mine", "Not now"],
    );
    if (!choice || choice === "Not now") return false;
    this.saved = theirs;
    this.draft.saved(theirs.revision, choice === "Discard mine" ? this.draft.changes : {});
    return choice !== "Discard mine";
  }
}

function valueOf(saved, name) {
  const [first, second, code] = name.split("/");
  const { image, corrections } = saved.films.find((film) => film.image.id === first) ?? {};
  if (second === "image") return JSON.stringify(image?.[code]);
  if (code) return JSON.stringify(corrections?.landmarks.find((point) => point.code === code));
  if (corrections) return JSON.stringify(corrections[second === "scale" ? "mm_per_px" : second]);
  return JSON.stringify(second ? saved[first]?.[second] : saved[first]);
}
