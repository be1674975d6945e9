// @ts-nocheck
// biome-ignore-all lint: not ported yet
// The film under its tracing: zooming, panning, dragging and the magnifier. It keeps no tracing itself.
import { button, h, put, s } from "./dom.js";
import { dots, filmLines, handles, labels, line, tracingLines } from "./marks.js";

const LOUPE = 170; // the magnifier's width
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const pixel = (point) => new DOMPoint(point.x_px, point.y_px);
const apart = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

function lay(image, film, matrix) {
  // A pixel's coordinates are those of its centre.
  const transform = matrix.translate(-0.5, -0.5).toString();
  Object.assign(image.style, {
    width: `${film.width_px}px`,
    height: `${film.height_px}px`,
    transform,
  });
}

/**
 * `owner.scene()` gives what to show: { points, selected, editable, picking, ghosts, links, strokes, outlines,
 * overlay, hint }. The owner hears of select(code), move(code, x, y, gesture) and pick(x, y).
 */
export class Viewer {
  #owner;
  #film = { width_px: 1, height_px: 1 };
  #pose = new DOMMatrix(); // the turn, the mirror and the pixels' shape
  #view = new DOMMatrix(); // from the film's pixels to the stage's
  #fitted = true;
  #look = { brightness: 1, contrast: 1, invert: false, lines: true, labels: true, radii: false };
  #pointers = new Map();
  #press = null;
  #cursor = null;
  #frame = 0;
  #image = h("img", { alt: "The film", draggable: "false" });
  #overlay = h("img", {
    alt: "The other film",
    draggable: "false",
    class: "overlay",
    hidden: true,
  });
  #enlarged = h("img", { alt: "" });
  #loupe = h("div", { class: "loupe", hidden: true }, this.#enlarged);
  #marks = s("svg", { "aria-hidden": true });
  #hint = h("p", { class: "hint", "aria-live": "polite" });
  #tools = h("div", { class: "tools", role: "group", "aria-label": "View" });

  constructor(owner, ...moreTools) {
    this.#owner = owner;
    this.stage = h(
      "div",
      {
        class: "stage",
        tabindex: 0,
        role: "application",
        "aria-label": "The tracing. Square brackets choose a point, and arrow keys move it.",
        onpointerdown: (event) => this.#down(event),
        onpointermove: (event) => this.#move(event),
        onpointerup: (event) => this.#up(event),
        onpointercancel: (event) => this.#up(event),
        onwheel: (event) => (
          event.preventDefault(),
          this.#zoom(Math.exp(-event.deltaY / (event.ctrlKey ? 100 : 500)), this.#where(event))
        ),
        onkeydown: (event) => this.#key(event) && event.preventDefault(),
      },
      this.#image,
      this.#overlay,
      this.#marks,
      this.#loupe,
      this.#hint,
    );
    this.element = h("section", { class: "viewer", "aria-label": "Film" }, this.#tools, this.stage);
    this.#makeTools(moreTools);
    new ResizeObserver(() => (this.#fitted ? this.fit() : this.draw())).observe(this.stage);
  }

  /** The head is shown upright and facing right, if the points tell how it lies. */
  show(url, film, aspect = 1) {
    this.#image.src = this.#enlarged.src = url;
    [this.#film, this.#pose] = [film, new DOMMatrix().scale(1, aspect)];
    const at = Object.fromEntries(
      this.#owner.scene().points.map((point) => [point.code, pixel(point)]),
    );
    if (at.Po && at.Or && at.N && at.Me) {
      const towards = (a, b) => this.#pose.transformPoint(new DOMPoint(b.x - a.x, b.y - a.y));
      const forward = towards(at.Po, at.Or);
      this.#pose = new DOMMatrix()
        .rotate(-90 * Math.round(Math.atan2(forward.y, forward.x) / (Math.PI / 2)))
        .multiply(this.#pose);
      if (towards(at.N, at.Me).y < 0) this.#pose = new DOMMatrix().flipY().multiply(this.#pose);
    }
    this.fit();
  }

  /** To the tracing, or to the `whole` film. */
  fit(whole = false) {
    const { width_px: width, height_px: height } = this.#film;
    const { points, fitWhole } = this.#owner.scene();
    const close = !whole && !fitWhole && points.length > 10;
    const places = (
      close ? points.map(pixel) : [new DOMPoint(0, 0), new DOMPoint(width, height)]
    ).map((p) => this.#pose.transformPoint(p));
    const [[left, right], [top, bottom]] = ["x", "y"].map((axis) =>
      [Math.min, Math.max].map((end) => end(...places.map((p) => p[axis]))),
    );
    const { clientWidth, clientHeight } = this.stage;
    const zoom =
      Math.min(clientWidth / (right - left), clientHeight / (bottom - top)) / (close ? 1.35 : 1) ||
      1;
    const centred = new DOMMatrix().translate(clientWidth / 2, clientHeight / 2).scale(zoom);
    this.#become(centred.translate(-(left + right) / 2, -(top + bottom) / 2).multiply(this.#pose));
    this.#fitted = !whole;
  }

  /** Pans so that a point is in sight. */
  reveal(point) {
    const [at, middle] = [this.#view.transformPoint(pixel(point)), this.#middle()];
    if (Math.abs(at.x / middle.x - 1) > 0.85 || Math.abs(at.y / middle.y - 1) > 0.85)
      this.#pan(middle.x - at.x, middle.y - at.y);
  }

  /** At the next frame, however often it is asked. */
  draw() {
    this.#frame ||= requestAnimationFrame(() => ((this.#frame = 0), this.#draw()));
  }

  #draw() {
    const {
      points,
      selected,
      ghosts = [],
      links = [],
      strokes = [],
      outlines = {},
      overlay,
      picking,
      hint,
    } = this.#owner.scene();
    const [view, look] = [this.#view, this.#look];
    const at = (point) => view.transformPoint(pixel(point));
    const filter = `invert(${+(look.invert !== Boolean(this.#film.negative))}) brightness(${look.brightness}) contrast(${look.contrast})`;
    this.#image.style.filter = this.#enlarged.style.filter = filter;
    lay(this.#image, this.#film, view);
    this.#overlay.hidden = !overlay;
    if (overlay) {
      if (this.#overlay.src !== overlay.url) this.#overlay.src = overlay.url;
      Object.assign(this.#overlay.style, {
        opacity: overlay.opacity,
        filter: `invert(${+overlay.film.negative})`,
      });
      lay(this.#overlay, overlay.film, view.multiply(overlay.matrix));
    }
    const ends = (stroke) =>
      [1, 2].map((n) => at({ x_px: stroke[`x${n}_px`], y_px: stroke[`y${n}_px`] }));
    put(
      this.#marks,
      look.lines &&
        s(
          "g",
          { class: strokes.length ? "faint" : null },
          filmLines(outlines, at),
          tracingLines(points, at, overlay && "this"),
          overlay && tracingLines(ghosts, at, "other"),
        ),
      links.map(([a, b]) => line(at(a), at(b), "link")),
      strokes.map((stroke) =>
        line(...ends(stroke), stroke.continuation ? "stroke continued" : "stroke"),
      ),
      dots(ghosts, at, {}),
      dots(handles(points, selected), at, {
        selected,
        zoom: Math.hypot(view.a, view.b),
        radii: look.radii,
      }),
      look.labels && labels(handles(points, selected), overlay ? [] : ghosts, at),
    );
    if (this.#hint.textContent !== (hint ?? "")) this.#hint.textContent = hint ?? "";
    this.stage.classList.toggle("picking", Boolean(picking));
    const dragged = this.#press?.moved && points.find((point) => point.code === this.#press.code);
    this.#magnify(dragged ? at(dragged) : picking && this.#cursor);
  }

  #magnify(at) {
    this.#loupe.hidden = !at;
    if (!at) return;
    // Beside the point and above it, where no finger hides it.
    const x = at.x > LOUPE + 40 ? at.x - LOUPE - 30 : at.x + 30;
    const y = at.y > LOUPE + 40 ? at.y - LOUPE - 30 : at.y + 30;
    Object.assign(this.#loupe.style, {
      left: `${x}px`,
      top: `${y}px`,
      width: `${LOUPE}px`,
      height: `${LOUPE}px`,
    });
    lay(
      this.#enlarged,
      this.#film,
      new DOMMatrix()
        .translate(LOUPE / 2, LOUPE / 2)
        .scale(3)
        .translate(-at.x, -at.y)
        .multiply(this.#view),
    );
  }

  #become(view) {
    [this.#view, this.#fitted] = [view, false];
    this.draw();
  }

  #middle = () => new DOMPoint(this.stage.clientWidth / 2, this.stage.clientHeight / 2);
  #pan = (x, y) => this.#become(new DOMMatrix().translate(x, y).multiply(this.#view));

  #zoom(factor, about = this.#middle()) {
    const size = Math.hypot(this.#view.a, this.#view.b) * factor;
    if (factor > 1 ? size > 30 : size * this.#film.width_px < 150) return;
    this.#become(new DOMMatrix().scale(factor, factor, 1, about.x, about.y).multiply(this.#view));
  }

  #where(event) {
    const { left, top } = this.stage.getBoundingClientRect();
    return new DOMPoint(event.clientX - left, event.clientY - top);
  }

  /** The film's pixel at a place on the stage, kept within the film. */
  #onFilm(at) {
    const { x, y } = this.#view.inverse().transformPoint(at);
    const within = (value, side) => Math.round(100 * Math.min(Math.max(value, 0), side - 1)) / 100;
    return [within(x, this.#film.width_px), within(y, this.#film.height_px)];
  }

  #nearest(at, reach) {
    const { points, selected } = this.#owner.scene();
    const distance = (point) =>
      apart(this.#view.transformPoint(pixel(point)), at) - (point.code === selected ? 3 : 0);
    return handles(points, selected)
      .filter((point) => distance(point) <= reach)
      .sort((a, b) => distance(a) - distance(b))[0];
  }

  #down(event) {
    const at = this.#where(event);
    this.stage.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, at);
    this.#press = null; // a second finger ends a drag, and begins a pinch
    if (this.#pointers.size > 1) return;
    const { picking, editable } = this.#owner.scene();
    const point =
      !picking && event.button === 0 && this.#nearest(at, event.pointerType === "touch" ? 24 : 11);
    const from = point && this.#view.transformPoint(pixel(point));
    this.#press = {
      start: at,
      from,
      code: editable && point?.code,
      moved: false,
      picks: picking && event.button === 0,
    };
    if (point) this.#owner.select(point.code);
  }

  #move(event) {
    const [at, before, press] = [
      this.#where(event),
      this.#pointers.get(event.pointerId),
      this.#press,
    ];
    this.#cursor = event.pointerType === "touch" ? null : at;
    if (!before) {
      this.stage.classList.toggle("over", Boolean(this.#nearest(at, 11)));
      return this.#owner.scene().picking && this.draw();
    }
    this.#pointers.set(event.pointerId, at);
    const other = [...this.#pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (other) {
      this.#zoom(
        apart(at, other) / (apart(before, other) || 1),
        new DOMPoint((before.x + other.x) / 2, (before.y + other.y) / 2),
      );
      return this.#pan((at.x - before.x) / 2, (at.y - before.y) / 2);
    }
    if (press && !(press.moved ||= apart(at, press.start) > (press.code ? 2 : 5))) return;
    if (!press?.code) return this.#pan(at.x - before.x, at.y - before.y);
    const to = new DOMPoint(
      press.from.x + at.x - press.start.x,
      press.from.y + at.y - press.start.y,
    );
    this.#owner.move(press.code, ...this.#onFilm(to), press);
  }

  #up(event) {
    const press = this.#press;
    this.#pointers.delete(event.pointerId);
    this.#press = null;
    if (press && !press.moved && event.type === "pointerup") {
      if (press.picks) this.#owner.pick(...this.#onFilm(press.start));
      else if (!press.from) this.#owner.select("");
    }
    this.draw();
  }

  /** Says whether the key was the viewer's. */
  #key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return false;
    const { points, selected, editable, picking } = this.#owner.scene();
    const point = editable && points.find((p) => p.code === selected);
    if (event.key in ARROWS) {
      const [x, y] = ARROWS[event.key];
      if (!point) return (this.#pan(-40 * x, -40 * y), true);
      const [at, step] = [
        this.#view.transformPoint(pixel(point)),
        Math.hypot(this.#view.a, this.#view.b) * (event.shiftKey ? 10 : 1),
      ];
      this.#owner.move(
        point.code,
        ...this.#onFilm(new DOMPoint(at.x + x * step, at.y + y * step)),
        `nudge ${point.code}`,
      );
      return true;
    }
    const actions = {
      "+": () => this.#zoom(1.25),
      "=": () => this.#zoom(1.25),
      "-": () => this.#zoom(0.8),
      0: () => this.fit(),
      i: () => this.#tools.querySelector('[data-key="Invert"]').click(),
      Enter: picking && (() => this.#owner.pick(...this.#onFilm(this.#middle()))),
    };
    if (!actions[event.key]) return false;
    event.stopPropagation();
    return (actions[event.key](), true);
  }

  #makeTools(more) {
    const set = (name, value) => ((this.#look[name] = value), this.draw());
    const toggle = (label, name) =>
      button(
        label,
        ({ target }) => (
          set(name, !this.#look[name]),
          target.setAttribute("aria-pressed", this.#look[name])
        ),
        { "aria-pressed": this.#look[name] },
      );
    const slider = (sign, label, name) =>
      h(
        "label",
        { class: "slider", title: label },
        h("span", { "aria-hidden": true }, sign),
        h("input", {
          type: "range",
          min: 0.4,
          max: 2.5,
          step: 0.05,
          value: 1,
          "aria-label": label,
          oninput: ({ target }) => set(name, target.value),
        }),
      );
    const repose = (matrix) => () => ((this.#pose = matrix.multiply(this.#pose)), this.fit());
    const titled = (words) => ({ "aria-label": words, title: words });
    put(
      this.#tools,
      more,
      h(
        "div",
        { class: "joined" },
        button("−", () => this.#zoom(0.8), titled("Zoom out")),
        button("Fit", () => this.fit(this.#fitted), { title: "The tracing, then the whole film" }),
        button("+", () => this.#zoom(1.25), titled("Zoom in")),
      ),
      slider("☀", "Brightness", "brightness"),
      slider("◐", "Contrast", "contrast"),
      toggle("Invert", "invert"),
      h(
        "details",
        {},
        h("summary", {}, "View ▾"),
        h(
          "div",
          { class: "menu" },
          toggle("Lines", "lines"),
          toggle("Names", "labels"),
          toggle("Every 95% radius", "radii"),
          button("Turn", repose(new DOMMatrix().rotate(90))),
          button("Mirror", repose(new DOMMatrix().flipX())),
        ),
      ),
    );
  }
}
