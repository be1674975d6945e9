// A chart of columns side by side.

import { html, nothing, svg } from "../common/ui.js";
import { figure } from "../common/words.js";

const MAX_NARROW_NAMES = 12;
const HEIGHT = 190;
const MARGIN = { left: 34, top: 10, bottom: 24 };

/**
 * `kind` is the columns' class. There is a value for each name, and none draws no column.
 * @typedef {{ kind: string, label: string, values: (number | undefined)[] }} Series
 */

/**
 * @param {string} title
 * @param {string[]} names
 * @param {Series[]} given
 * @param {number} [most] The top of the scale.
 */
export function chart(title, names, given, most) {
  const series = given.filter(({ values }) => values.some((value) => value !== undefined));
  const all = series.flatMap(({ values }) => values.flatMap((value) => value ?? []));
  const [low, high] = [Math.min(0, ...all), most ?? Math.max(1, ...all)];
  const isWide = names.length > MAX_NARROW_NAMES;
  const width = isWide ? 1000 : 480;
  const slot = (width - MARGIN.left) / names.length;
  const thick = (0.72 * slot) / series.length;
  const y = (/** @type {number} */ value) =>
    MARGIN.top + ((high - value) / (high - low)) * (HEIGHT - MARGIN.top - MARGIN.bottom);

  const grid = [...new Set([low, 0, high / 2, high].map(Math.round))].map(
    (tick) => svg`<line x1=${MARGIN.left} x2=${width} y1=${y(tick)} y2=${y(tick)}></line>
      <text x="14" y=${y(tick) + 4}>${figure(tick, 0)}</text>`,
  );
  const groups = names.map((name, i) => {
    const left = MARGIN.left + slot * i;
    const columns = series.map(({ kind, values: { [i]: value } }, k) =>
      value === undefined
        ? nothing
        : svg`<rect class=${kind} x=${left + 0.14 * slot + k * thick} y=${y(Math.max(value, 0))}
            width=${thick - 1} height=${Math.abs(y(value) - y(0))}
          ><title>${name}: ${figure(value)}</title></rect>`,
    );
    return svg`${columns}<text x=${left + slot / 2} y=${HEIGHT - 8}>${name}</text>`;
  });
  const keys = series.map(({ kind, label }) => html`<span class="key ${kind}">${label}</span>`);
  return html`<figure class=${isWide ? "wide" : nothing}>
    <figcaption>${title}</figcaption>
    <svg class="chart" viewBox="0 0 ${width} ${HEIGHT}" role="img" aria-label=${title}>
      ${grid}${groups}
    </svg>
    ${series.length > 1 ? html`<p class="note">${keys}</p>` : nothing}
  </figure>`;
}
