// @ts-nocheck
// biome-ignore-all lint: not ported yet
// An image's age, and the order of images in time.
// The rules of age are those of records/images.py, so that an unsaved change shows what saving will give.

export const [MIN_AGE, MAX_AGE] = [1, 110];
const MS_A_YEAR = 365.25 * 24 * 3600 * 1000;

/** Whether a person has said that it is this patient's, though it bears someone else's name. */
export function hasAnothersHeader(image) {
  const differing = image.overruling?.differences ?? [];
  return (
    differing.includes("birth date") || (differing.includes("ID") && differing.includes("name"))
  );
}

function countedAge(date, born) {
  const years = (Date.parse(date) - Date.parse(born)) / MS_A_YEAR;
  return years >= MIN_AGE && years <= MAX_AGE
    ? { years: +years.toFixed(2), source: "from the birth date" }
    : null;
}

/** Gives { years, source }, or null. */
export function ownAge(image, record) {
  if (image.age_years) return { years: image.age_years, source: "as given for this film" };
  const born = record.identity?.birth_date ?? "";
  const counted = countedAge(image.date, born);
  const { header } = image;
  if (!header?.age_years || hasAnothersHeader(image)) return counted;
  const stated = { years: header.age_years, source: "from the film's header" };
  const isRedated = image.date !== header.date;
  const hasOtherBirthDate = !["", born].includes(header.identity?.birth_date ?? "");
  if (isRedated || hasOtherBirthDate) return counted ?? (isRedated && header.date ? null : stated);
  return counted && Math.abs(counted.years - stated.years) <= 1 ? counted : stated;
}

/** For sorting a list: oldest first, and those with no date last. It is no evidence of which came first. */
export function byDate(record) {
  const years = (image) => ownAge(image, record)?.years ?? MAX_AGE + 1;
  return (a, b) => (a.date || "9999").localeCompare(b.date || "9999") || years(a) - years(b);
}

/** Whether `image` was taken after `other`, as { isLater, by }. Null if that cannot be known. */
export function orderInTime(image, other, record) {
  if (image.date && other.date)
    return image.date === other.date ? null : { isLater: image.date > other.date, by: "dates" };
  const ages = [image, other].map((each) => ownAge(each, record)?.years);
  if (ages.includes(undefined)) return null;
  const [younger, older] = ages.toSorted((a, b) => a - b);
  const mayBeRounded = Number.isInteger(younger) && older < younger + 1; // "12" is any day of that year
  return younger === older || mayBeRounded ? null : { isLater: ages[0] > ages[1], by: "ages" };
}
