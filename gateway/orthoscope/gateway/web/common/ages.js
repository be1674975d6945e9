// The order of images in time. Their ages are the server's.

/** @import { TimelineImage } from "../openapi.js" */

export const AGE_YEARS = { min: 1, max: 110 };

/**
 * A case's age is the same for all of its images, and so says nothing of their order.
 * @param {TimelineImage} listed
 */
const ownAge = ({ age_years, age_source }) =>
  age_source === "AGE_SOURCE_CASE" ? undefined : age_years;

/**
 * For sorting a list: oldest first, and those with no date last. It is no evidence of which came first.
 * @param {TimelineImage} a
 * @param {TimelineImage} b
 */
export function byDate(a, b) {
  const [first, second] = [a, b].map((each) => ownAge(each) ?? AGE_YEARS.max + 1);
  return (a.image.date || "9999").localeCompare(b.image.date || "9999") || first - second;
}

/**
 * Whether `one` was taken after `other`. Null if that cannot be known.
 * @param {TimelineImage} one
 * @param {TimelineImage} other
 */
export function orderInTime(one, other) {
  const [day, otherDay] = [one.image.date, other.image.date];
  if (day && otherDay) return day === otherDay ? null : { isLater: day > otherDay, by: "dates" };
  const [age, otherAge] = [ownAge(one), ownAge(other)];
  if (!age || !otherAge) return null;
  const [younger, older] = [Math.min(age, otherAge), Math.max(age, otherAge)];
  const mayBeRounded = Number.isInteger(younger) && older < younger + 1; // "12" is any day of that year
  return younger === older || mayBeRounded ? null : { isLater: age > otherAge, by: "ages" };
}
