// @ts-nocheck
// biome-ignore-all lint: not ported yet
// Building the page. Text only ever becomes text nodes, never markup.
import { render } from "./vendor/lit-html/lit-html.js";
import { toast } from "./ui.js";

function asNode(child) {
  if (!child._$litType$) return child;
  const fragment = document.createDocumentFragment();
  render(child, fragment);
  return fragment;
}

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), reporting(value));
    else if (name === "style") Object.assign(element.style, value);
    else if (name.startsWith("aria-") ? value != null : value != null && value !== false) {
      element.setAttribute(name, value === true && !name.startsWith("aria-") ? "" : value);
    }
  }
  return put(element, children);
}

export const h = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);
export const s = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Replaces an element's content. Whatever had the focus gets it back, by its data-key. */
export function put(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  element.replaceChildren(
    ...children
      .flat(Infinity)
      .filter((child) => child)
      .map(asNode),
  );
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
  return element;
}

export { toast };

/** A handler whose failure is shown. */
export function reporting(work) {
  return async (...given) => {
    try {
      return await work(...given);
    } catch (error) {
      if (error.name === "AbortError") return;
      toast(error.message, "error");
      if (!error.code) console.error(error);
    }
  };
}

export const button = (label, onclick, attributes) =>
  h("button", { type: "button", "data-key": label, onclick, ...attributes }, label);
export const field = (label, control) =>
  h("label", { class: "field" }, h("span", {}, label), control);
export const notes = (notices) =>
  notices.map((notice) => h("p", { class: "note" }, notice.message));

/** `choices` are pairs of a value and its words. */
export function select(choices, value, onchange, attributes) {
  const options = choices.map(([key, words]) =>
    h("option", { value: key, selected: key === value }, words),
  );
  return h("select", { onchange: (event) => onchange(event.target.value), ...attributes }, options);
}

/** Shows a value in a control, unless someone is typing there. */
export function sync(control, value) {
  if (control !== document.activeElement && control.validity.valid) control.value = value ?? "";
}

export const numberOf = (input) => (input.value === "" ? null : input.valueAsNumber);

/** A heading that starts with ">" is of a column of figures. A row is cells, or a whole element. */
export function table(headings, rows, attributes) {
  const figures = headings.map((heading) => (heading.startsWith(">") ? "figure" : null));
  const head = headings.map((heading, i) =>
    h("th", { scope: "col", class: figures[i] }, heading.replace(">", "")),
  );
  const body = rows.map((row) =>
    Array.isArray(row)
      ? h(
          "tr",
          {},
          row.map((cell) => h("td", {}, cell)),
        )
      : row,
  );
  for (const row of body)
    [...row.cells].forEach((cell, i) => figures[i] && cell.classList.add("figure"));
  return h("table", attributes, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body));
}

/** Gives the label of the button that was chosen, or "" for none. The first is the main one. */
export function ask(title, content, labels) {
  const buttons = labels.map((label, i) =>
    h("button", { value: label, class: i ? null : "main", formnovalidate: i > 0 }, label),
  );
  const form = h(
    "form",
    { method: "dialog" },
    h("h2", { id: "asking" }, title),
    content,
    h("div", { class: "row end" }, buttons),
  );
  const dialog = h("dialog", { "aria-labelledby": "asking" }, form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => (dialog.remove(), resolve(dialog.returnValue))),
  );
}

/** Runs `work` one at a time. Calls that come meanwhile make one more run. */
export function latest(work) {
  let running = false;
  let again = false;
  return async () => {
    again = true;
    if (running) return;
    for (running = true; again;) {
      again = false;
      await reporting(work)();
    }
    running = false;
  };
}

export function chooseFiles(label, take, attributes) {
  const input = h("input", {
    type: "file",
    multiple: true,
    hidden: true,
    onchange: () => {
      const files = [...input.files];
      input.value = "";
      return take(files);
    },
  });
  return [button(label, () => input.click(), attributes), input];
}

export function takeDrops(element, take) {
  const over = (state) => (event) => {
    event.preventDefault();
    element.classList.toggle("dropping", state);
  };
  element.addEventListener("dragover", over(true));
  element.addEventListener("dragleave", over(false));
  element.addEventListener("drop", over(false));
  element.addEventListener(
    "drop",
    reporting((event) => take([...event.dataTransfer.files], event.target)),
  );
  return element;
}
