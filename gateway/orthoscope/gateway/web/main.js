// @ts-nocheck
// biome-ignore-all lint: not ported yet
// Signing in, and which place the address names.
import { forgetPictures, get, may, session } from "./old-api.js";
import { casesPage } from "./cases.js";
import { coursePage, exercisesPage } from "./courses.js";
import { ask, button, field, h, put, reporting, toast } from "./dom.js";
import { anyUnsaved } from "./drafts.js";
import { exercisePage } from "./exercise.js";
import { patientsPage } from "./patients.js";
import { reviewPage } from "./review.js";
import { timelinePage } from "./timeline.js";

const main = document.getElementById("main");
const PLACES = [
  [/^#\/cases\/(\w+)(?:\/(\d+))?$/, reviewPage],
  [/^#\/cases\/(\w+)\/images\/(\w+)$/, (id, imageId) => reviewPage(id, undefined, imageId)],
  [/^#\/cases$/, () => casesPage("All cases")],
  [/^#\/review$/, () => casesPage("To review")],
  [/^#\/patients\/(\w+)$/, timelinePage],
  [/^#\/learn$/, exercisesPage],
  [/^#\/learn\/(\w+)$/, exercisePage],
  [/^#\/course\/(.*)$/, (name) => coursePage(decodeURIComponent(name))],
  [/(?:)/, () => (may("read") ? patientsPage() : may("learn") ? exercisesPage() : nothingPage())],
];
let page = null; // { element, leave? }
let showing = 0;

function nothingPage() {
  return {
    element: h(
      "div",
      { class: "sheet" },
      h("h1", {}, "Nothing to show"),
      h("p", {}, "This key has neither the scope read nor learn."),
    ),
  };
}

async function show() {
  const linked = new URLSearchParams(location.hash.slice(1)).get("key");
  if (linked) {
    history.replaceState(null, "", location.pathname); // out of the address bar
    return signIn(linked);
  }
  if (!session.caller) return;
  const turn = ++showing;
  page?.leave?.();
  page = null;
  put(main, h("p", { class: "sheet note" }, "Loading…"));
  forgetPictures();
  const learning = /^#\/(learn|course)/.test(location.hash) || !may("read");
  const inCases = /^#\/(cases|review)/.test(location.hash);
  const link = (href, words, here) => h("a", { href, "aria-current": here ? "page" : null }, words);
  put(
    document.getElementById("places"),
    may("read") && [
      link("#/", "Patients", !learning && !inCases),
      link("#/cases", "Cases", inCases),
    ],
    may("learn") && link("#/learn", "Learn", learning),
  );
  const [pattern, make] = PLACES.find(([pattern]) => pattern.test(location.hash));
  let made;
  try {
    made = await make(...location.hash.match(pattern).slice(1));
  } catch (error) {
    if (!error.code) console.error(error);
    made = {
      element: h(
        "div",
        { class: "sheet" },
        h("h1", {}, "This cannot be shown"),
        h("p", {}, error.message),
      ),
    };
  }
  if (turn !== showing) return made.leave?.();
  page = made;
  put(main, page.element);
}

async function signIn(key) {
  Object.assign(session, { key, caller: null });
  try {
    [session.caller, session.catalogue] = await Promise.all([get("caller"), get("catalogue")]);
  } catch (error) {
    toast(error.message, "error");
    return showSignIn();
  }
  localStorage.setItem("key", key);
  put(
    document.getElementById("account"),
    h("span", {}, session.caller.name),
    button("Sign out", signOut),
  );
  return show();
}

async function signOut() {
  const warning = h("p", {}, "This tab holds work that is not saved. Signing out discards it.");
  if (
    anyUnsaved() &&
    (await ask("Sign out?", warning, ["Stay", "Discard and sign out"])) !== "Discard and sign out"
  )
    return;
  localStorage.removeItem("key");
  sessionStorage.clear();
  location.replace(location.pathname);
}

function showSignIn() {
  const key = h("input", { type: "password", autocomplete: "off", required: true });
  const onsubmit = (event) => (event.preventDefault(), signIn(key.value.trim()));
  const help = h(
    "p",
    { class: "note" },
    "Open the link that the server printed at its first start, or make a key with ",
    h("code", {}, "orthoscope keys create NAME"),
    ".",
  );
  put(
    main,
    h(
      "form",
      { class: "sheet narrow", onsubmit },
      h("h1", {}, "Sign in"),
      field("Key", key),
      h("button", { class: "main" }, "Sign in"),
      help,
    ),
  );
}

addEventListener("hashchange", reporting(show));
addEventListener("beforeunload", (event) => anyUnsaved() && event.preventDefault());
// A file dropped beside its target would replace the page.
for (const kind of ["dragover", "drop"]) addEventListener(kind, (event) => event.preventDefault());

const known = localStorage.getItem("key");
reporting(location.hash.includes("key=") ? show : known ? () => signIn(known) : showSignIn)();
