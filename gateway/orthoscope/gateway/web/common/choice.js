// A group of radio buttons in a dialog. None is chosen beforehand.

import { act, html, live, nothing, repeat } from "./ui.js";

/**
 * @typedef {object} Option
 * @property {string} key
 * @property {string} words
 * @property {string} [note]
 * @property {unknown} [more] Controls that show while it is chosen.
 */

let groups = 0;

/** @param {string} legend */
export function choice(legend) {
  const name = `choice-${++groups}`;
  let chosen = "";

  /** @param {Option} option */
  function row({ key, words, note, more }) {
    const choose = () => {
      chosen = key;
    };
    return html`<label class="option">
        <input
          type="radio"
          name=${name}
          required
          .checked=${live(key === chosen)}
          @change=${act(choose)}
        />
        <span>${words}${note ? html`<small>${note}</small>` : nothing}</span>
      </label>
      ${more && key === chosen ? html`<fieldset class="more">${more}</fieldset>` : nothing}`;
  }

  return {
    chosen: () => chosen,
    /** @param {Option[]} options */
    view: (options) =>
      html`<fieldset>
        <legend class="unseen">${legend}</legend>
        ${repeat(options, ({ key }) => key, row)}
      </fieldset>`,
  };
}
