// Starting the page: who is signed in, and what is drawn where.

import { hasEnded, liveSignIn, restart, signIn, signOut } from "./access/sign-in.js";
import { signInPage } from "./access/sign-in-page.js";
import { forgetSignedOut, isUnsavedElsewhere, tabOwner, takeTab } from "./access/tab-owner.js";
import { ApiError, call } from "./common/api.js";
import { button } from "./common/controls.js";
import { ask } from "./common/dialogs.js";
import { anyUnsaved } from "./common/drafts.js";
import { rightsLine } from "./common/rights.js";
import { state } from "./common/state.js";
import { act, html, keyed, mount, nothing } from "./common/ui.js";
import { placesView, showPlace } from "./places.js";
import { isUploading, progressView, reportInterrupted } from "./uploads/progress.js";

/** @import { SignInResponse } from "./openapi.js" */

/** @param {SignInResponse} signedIn */
async function enter({ token, caller }) {
  const catalogue = await call("GET /v1/catalogue", {}, { key: token });
  takeTab(caller);
  Object.assign(state, { key: token, caller, catalogue });
  await showPlace();
  reportInterrupted();
}

/** @param {Parameters<typeof signInPage>[1]} why */
function askForKey(why) {
  state.page = signInPage(async (key) => enter(await signIn(key)), why);
}

/** The key of a link, which leaves the address bar at once. */
function linkedKey() {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (key) history.replaceState(null, "", location.pathname);
  return key;
}

/** An earlier version left the key itself in the browser. */
function keyLeftBehind() {
  const key = localStorage.getItem("key");
  localStorage.removeItem("key");
  return key;
}

async function start() {
  forgetSignedOut();
  const [linked, leftBehind] = [linkedKey(), keyLeftBehind()];
  const key = linked ?? liveSignIn()?.token ?? leftBehind;
  if (!key) return askForKey({});
  try {
    const signedIn = await signIn(key);
    const { id, name } = signedIn.caller;
    if (anyUnsaved() && tabOwner()?.id !== id) {
      return askForKey({ other: { name, goOn: () => enter(signedIn) } });
    }
    await enter(signedIn);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    askForKey({ fault: error.message });
  }
}

function addressChanged() {
  if (!location.hash.includes("key=")) return state.caller && showPlace();
  return state.caller ? restart() : start();
}

/** @param {StorageEvent} event */
function signedInElsewhere({ key }) {
  const owner = tabOwner();
  const isBack = key === "signIn" && owner && liveSignIn()?.callerId === owner.id;
  if (isBack && !state.caller) restart();
}

async function leave() {
  const lost = [
    anyUnsaved() && "This tab holds work that is not saved. Signing out discards it.",
    isUnsavedElsewhere() && "Another tab holds work that is not saved. Signing out discards it.",
    isUploading() && "Files are still being added. Signing out stops that.",
  ].filter(Boolean);
  const warnings = () => lost.map((words) => html`<p>${words}</p>`);
  const sure = "Discard and sign out";
  if (!lost.length || (await ask("Sign out?", warnings, ["Stay", sure])) === sure) await signOut();
}

const accountView = () =>
  state.caller ? html`<span>${state.caller.name}</span>${button("Sign out", leave)}` : nothing;

const VIEWS = {
  places: placesView,
  account: accountView,
  rights: rightsLine,
  progress: progressView,
  main: () => keyed(state.page, state.page?.view()),
};
for (const [id, view] of Object.entries(VIEWS)) {
  mount(/** @type {HTMLElement} */ (document.getElementById(id)), view);
}

addEventListener("hashchange", act(addressChanged));
addEventListener("storage", signedInElsewhere);
addEventListener("beforeunload", (event) => {
  if (!hasEnded() && (anyUnsaved() || isUploading())) event.preventDefault();
});
// A file dropped beside its target would replace the page.
for (const kind of ["dragover", "drop"]) addEventListener(kind, (event) => event.preventDefault());
act(start)();
