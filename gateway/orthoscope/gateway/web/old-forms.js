// @ts-nocheck
// biome-ignore-all lint: not ported yet
// Parts of the dialogs that change a record.
import { ask, h, put } from "./dom.js";

/** Asks, then gives what `change` gives. A refused value is shown in the dialog, with all that was typed. */
export async function askAndDo(title, content, label, change) {
  const fault = h("div", { role: "alert" });
  while ((await ask(title, [content, fault], [label, "Cancel"])) === label) {
    try {
      return await change();
    } catch (error) {
      if (!["INVALID_ARGUMENT", "UNAVAILABLE"].includes(error.code)) throw error;
      put(fault, h("p", { class: "callout" }, error.message));
    }
  }
  return null;
}

let groups = 0;

/** One of `options`, each { value, words, note?, more? }. `more` is an element that shows while it is chosen. */
export function choice(legend, options, initial) {
  const name = `choice-${++groups}`;
  const radios = options.map(({ value }) =>
    h("input", {
      type: "radio",
      name,
      required: true,
      checked: value === initial,
      onchange: showMore,
    }),
  );
  const extras = options.map(({ more }) => more && h("fieldset", { class: "more" }, more));
  function showMore() {
    extras.forEach(
      (extra, i) =>
        extra && Object.assign(extra, { hidden: !radios[i].checked, disabled: !radios[i].checked }),
    );
  }
  showMore();
  const rows = options.map(({ words, note }, i) => [
    h("label", { class: "option" }, radios[i], h("span", {}, words, note && h("small", {}, note))),
    extras[i],
  ]);
  return {
    element: h("fieldset", {}, h("legend", { class: "unseen" }, legend), rows),
    value: () => options[radios.findIndex((radio) => radio.checked)]?.value,
  };
}

/** Takes the days that the server takes. */
export function dateInput(attributes) {
  const tomorrow = new Date(Date.now() + 24 * 3600 * 1000).toISOString().slice(0, 10);
  return h("input", { type: "date", min: "1901-01-02", max: tomorrow, ...attributes });
}
