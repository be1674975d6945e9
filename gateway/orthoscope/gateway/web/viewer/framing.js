// Where the film lies on the stage: its turn, its zoom and its pan.

/** @import { Pixel, Point } from "./scene.js" */

const MAX_ZOOM = 30;
const MIN_FILM_WIDTH_PX = 150;

/** @param {Pixel} pixel */
const placeOf = (pixel) => new DOMPoint(pixel.x_px, pixel.y_px);

export class Framing {
  film = { width_px: 1, height_px: 1, negative: false };
  /** From the film's pixels to the stage's. */
  matrix = new DOMMatrix();
  /** The turn, the mirror and the pixels' shape. */
  #pose = new DOMMatrix();

  /** The stage's pixels in one of the film's. */
  get zoom() {
    return Math.hypot(this.matrix.a, this.matrix.b);
  }

  /**
   * The head is turned upright and facing right, if the points tell how it lies.
   * @param {Framing["film"]} film
   * @param {number} aspect A pixel's height over its width.
   * @param {Point[]} points
   */
  pose(film, aspect, points) {
    this.film = film;
    this.#pose = new DOMMatrix().scale(1, aspect);
    const [porion, orbitale, nasion, menton] = ["Po", "Or", "N", "Me"].map((wanted) =>
      points.find(({ code }) => code === wanted),
    );
    if (!porion || !orbitale || !nasion || !menton) return;
    const forward = this.#direction(porion, orbitale);
    const quarters = Math.round(Math.atan2(forward.y, forward.x) / (Math.PI / 2));
    this.turn(new DOMMatrix().rotate(-90 * quarters));
    if (this.#direction(nasion, menton).y < 0) this.turn(new DOMMatrix().flipY());
  }

  /**
   * @param {Pixel} from
   * @param {Pixel} to
   */
  #direction(from, to) {
    return this.#pose.transformPoint({ x: to.x_px - from.x_px, y: to.y_px - from.y_px });
  }

  /**
   * It shows at the next `fit`.
   * @param {DOMMatrix} change
   */
  turn(change) {
    this.#pose = change.multiply(this.#pose);
  }

  /**
   * @param {Pixel[]} pixels What must be in sight.
   * @param {number} room How many times their extent is shown.
   * @param {{ clientWidth: number, clientHeight: number }} stage
   */
  fit(pixels, room, { clientWidth, clientHeight }) {
    const places = pixels.map((pixel) => this.#pose.transformPoint(placeOf(pixel)));
    const [xs, ys] = [places.map(({ x }) => x), places.map(({ y }) => y)];
    const [left, right] = [Math.min(...xs), Math.max(...xs)];
    const [top, bottom] = [Math.min(...ys), Math.max(...ys)];
    const zoom = Math.min(clientWidth / (right - left), clientHeight / (bottom - top)) / room;
    this.matrix = new DOMMatrix()
      .translate(clientWidth / 2, clientHeight / 2)
      .scale(Math.min(zoom, MAX_ZOOM) || 1)
      .translate(-(left + right) / 2, -(top + bottom) / 2)
      .multiply(this.#pose);
  }

  /**
   * @param {number} right
   * @param {number} down
   */
  pan(right, down) {
    this.matrix = new DOMMatrix().translate(right, down).multiply(this.matrix);
  }

  /**
   * @param {number} factor
   * @param {DOMPoint} about
   */
  enlarge(factor, about) {
    const zoom = this.zoom * factor;
    if (factor > 1 ? zoom > MAX_ZOOM : zoom * this.film.width_px < MIN_FILM_WIDTH_PX) return;
    this.matrix = new DOMMatrix().scale(factor, factor, 1, about.x, about.y).multiply(this.matrix);
  }

  /** @param {Pixel} pixel */
  onStage = (pixel) => this.matrix.transformPoint(placeOf(pixel));

  /**
   * @param {DOMPoint} place
   * @returns {Pixel}
   */
  onFilm(place) {
    const { x, y } = this.matrix.inverse().transformPoint(place);
    return { x_px: x, y_px: y };
  }

  /**
   * A pixel, moved as far as `from` is from `to`, and kept on the film.
   * @param {Pixel} pixel
   * @param {Pixel} [from]
   * @param {Pixel} [to]
   * @param {number} [share] Of that way.
   * @returns {Pixel}
   */
  moved(pixel, from = pixel, to = from, share = 1) {
    /** @type {(axis: keyof Pixel, side: number) => number} */
    const along = (axis, side) => {
      const value = pixel[axis] + share * (to[axis] - from[axis]);
      return Math.round(100 * Math.min(Math.max(value, 0), side - 1)) / 100;
    };
    return { x_px: along("x_px", this.film.width_px), y_px: along("y_px", this.film.height_px) };
  }
}
