// @ts-nocheck
// biome-ignore-all lint: not ported yet
// An image or a record that contradicts its patient: what differs, and a person's word against it.
import { ask, field, h } from "./dom.js";
import { inFull, partsOf, sideBySide } from "./identity.js";

const SAME = "It is the same patient";

/** The parts that both have, and spell differently. Only the server knows whether that matters. */
function speltDifferently(one, other) {
  const [ours, theirs] = [partsOf(one), partsOf(other)];
  return Object.keys(ours).filter(
    (name) => ours[name] && theirs[name] && ours[name] !== theirs[name],
  );
}

export const isSuspect = (image, record) =>
  !image.overruling && speltDifferently(image.header?.identity, record.identity).length > 0;

/** A timeline's images that name someone, and were neither accepted as this patient's nor overruled. */
export function misfiledIn({ images, record }) {
  const accepted = record.headers.map(({ identity }) => inFull(identity));
  const isAnothers = ({ header, overruling }) =>
    !overruling && !["", ...accepted].includes(inFull(header?.identity));
  return images.map(({ image }) => image).filter(isAnothers);
}

/** `columns` are as for sideBySide. Gives { reason }, or else { choice }: one of `otherChoices`, or "". */
export async function askWhy(message, columns, otherChoices = ["Cancel"]) {
  const named = message.match(/differs? from .* in (.*)\.$|differ in (.*)\.$/);
  const differing = named
    ? (named[1] ?? named[2]).split(/, | and /)
    : speltDifferently(columns[0][1], columns[1][1]);
  const reason = h("input", { required: true, maxlength: 500, pattern: ".*\\S.*" });
  const content = [
    h("p", {}, message),
    sideBySide(columns, differing),
    field("Why is it the same patient?", reason),
    h("p", { class: "note" }, "The reason is kept on the record, with your name."),
  ];
  const choice = await ask("Is this another patient?", content, [SAME, ...otherChoices]);
  return choice === SAME ? { reason: reason.value } : { choice };
}

/** Calls `change` with no reason and, if that is refused, with the person's. Null if they give none. */
export async function overruling(change, columns) {
  try {
    return await change("");
  } catch (error) {
    if (error.code !== "ANOTHER_PATIENT") throw error;
    const { reason } = await askWhy(error.message, columns);
    return reason ? change(reason) : null;
  }
}

export const againstHeader = (record, image) => [
  ["The patient", record.identity],
  ["The image's header", image.header?.identity],
];
