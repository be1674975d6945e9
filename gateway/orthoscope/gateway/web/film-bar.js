// @ts-nocheck
// biome-ignore-all lint: not ported yet
// The line under a case's bar: which film is shown, and its own date, age and stage.
import { MAX_AGE, MIN_AGE } from "./ages.js";
import { h, numberOf, put, select, sync } from "./dom.js";
import { dateInput } from "./old-forms.js";
import { namedInOrder, STAGES } from "./identity.js";
import { years } from "./words.js";

export function filmBar(review) {
  const { work } = review;
  const disabled = !work.editable;
  const date = dateInput({
    disabled,
    oninput: () => date.validity.valid && work.setDetail("date", date.value),
    onblur: showDetails,
  });
  const age = h("input", {
    type: "number",
    class: "short",
    min: MIN_AGE,
    max: MAX_AGE,
    step: "any",
    disabled,
    oninput: setAge,
    onblur: showDetails,
  });
  const stage = select(STAGES, "", (value) => work.setDetail("stage", value), { disabled });
  const [chooser, source] = [h("div", { class: "row" }), h("span", { class: "note age-source" })];
  const labelled = (words, control) => h("label", { class: "row note" }, words, control);
  const filmsOwn = [labelled("Date", date), labelled("Stage", stage)];
  let shownFilm;

  function setAge() {
    if (!age.validity.valid) return;
    if (work.film) work.setDetail("age_years", numberOf(age));
    else work.draft.set({ "patient/age_years": numberOf(age) }, "patient/age_years");
  }

  function showDetails() {
    const { film, draft } = work;
    const known = work.age();
    if (shownFilm !== film?.image.id) [date.value, age.value] = ["", ""]; // what was half typed was for the other film
    shownFilm = film?.image.id;
    sync(age, known && +known.years.toFixed(1));
    sync(date, film && work.image().date);
    sync(stage, film && work.image().stage);
    const used = film?.analysis.patient?.age_years;
    const isOutdated = film && !draft.dirty && Math.abs((used ?? 0) - (known?.years ?? 0)) > 0.05;
    source.textContent = isOutdated
      ? `but these results are for ${used ? years(used) : "no age"}`
      : (known?.source ?? "unknown");
    source.classList.toggle("warn", Boolean(isOutdated));
  }

  function refresh() {
    const { saved, film } = work;
    const films = namedInOrder(
      saved.films.map((each) => ({ image: work.image(each) })),
      saved.record,
    ).map(({ image, words }) => [image.id, words]);
    put(
      chooser,
      films.length > 1 &&
        select(films, film.image.id, (id) => review.showFilm(id), {
          "aria-label": "Film",
          "data-key": "film",
        }),
    );
    chooser.hidden = films.length < 2;
    for (const label of filmsOwn) label.hidden = !film;
    showDetails();
  }
  return {
    element: h("div", { class: "film-bar" }, chooser, filmsOwn, labelled("Age", age), source),
    refresh,
  };
}
