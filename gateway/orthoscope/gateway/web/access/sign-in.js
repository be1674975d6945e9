// The browser's one sign-in, which all its tabs share. The key itself is never kept.

import { call, hasCode, UNAUTHENTICATED } from "../common/api.js";
import { state } from "../common/state.js";
import { clearTab, forgetSignedOut, noteSignOut } from "./tab-owner.js";

/** @import { SignInResponse } from "../openapi.js" */

const STORED = "signIn";
const WATCH_MS = 1000;
const MAX_UNRENEWED_MS = 60_000; // while a person works
const SIGN_OUT_MS = 3000; // after which the server is left to end it by itself
const SIGNS_OF_A_PERSON = ["pointerdown", "pointermove", "keydown", "wheel", "drop"];

/** @typedef {{ token: string, callerId: string, endsAt: number, renewAt: number }} Stored */

let isRenewing = false;
let isEnding = false;

/** Whether the page is about to be replaced, which nothing may then hold up. */
export const hasEnded = () => isEnding;

/** The browser's sign-in, unless it has expired. */
export function liveSignIn() {
  /** @type {Stored | null} */
  const stored = JSON.parse(localStorage.getItem(STORED) ?? "null");
  if (stored && stored.endsAt > Date.now()) return stored;
  localStorage.removeItem(STORED);
  return null;
}

/**
 * @param {SignInResponse} answer
 * @param {number} askedAt Counted from then, it ends here before it does on the server.
 */
function keep({ token, caller, lasts_s }, askedAt) {
  const renewAt = askedAt + Math.min(MAX_UNRENEWED_MS, (1000 * lasts_s) / 10);
  /** @type {Stored} */
  const stored = { token, callerId: caller.id, endsAt: askedAt + 1000 * lasts_s, renewAt };
  localStorage.setItem(STORED, JSON.stringify(stored));
}

/** @param {string} key A key, a provider's token, or the token of the browser's sign-in. */
export async function signIn(key) {
  const [askedAt, earlier_token] = [Date.now(), liveSignIn()?.token];
  try {
    const answer = await call("POST /v1/signIn", { earlier_token }, { key });
    keep(answer, askedAt);
    return answer;
  } catch (error) {
    if (hasCode(error, "UNAUTHENTICATED")) drop(key);
    throw error;
  }
}

/** @param {string} token */
function drop(token) {
  if (liveSignIn()?.token === token) localStorage.removeItem(STORED);
}

/** A person is here, or their upload is under way. Nothing else gives a sign-in more time. */
export async function noteActivity() {
  const stored = liveSignIn();
  if (isRenewing || stored?.token !== state.key || Date.now() < stored.renewAt) return;
  isRenewing = true;
  try {
    const askedAt = Date.now();
    const answer = await call("POST /v1/signIn", {});
    if (liveSignIn()?.token === answer.token) keep(answer, askedAt);
  } catch {
    // After an outage the next sign of a person tries again, and a refusal ends the sign-in.
  }
  isRenewing = false;
}

export async function signOut() {
  noteSignOut();
  localStorage.removeItem(STORED);
  blank();
  const signal = AbortSignal.timeout(SIGN_OUT_MS);
  await call("DELETE /v1/signIn", {}, { attempts: 1, signal }).catch(() => {});
  clearTab();
  location.replace(location.pathname);
}

function blank() {
  isEnding = true;
  document.body.replaceChildren();
}

/** Loading the page anew is the sure way to forget all that it has shown. Unsaved work stays. */
export function restart() {
  if (isEnding) return;
  blank();
  location.reload();
}

function watch() {
  forgetSignedOut();
  if (state.key && liveSignIn()?.token !== state.key) restart();
}

setInterval(watch, WATCH_MS);
for (const kind of ["storage", "pageshow", "visibilitychange"]) addEventListener(kind, watch);
for (const kind of SIGNS_OF_A_PERSON) {
  addEventListener(kind, noteActivity, { capture: true, passive: true });
}
addEventListener(UNAUTHENTICATED, () => {
  drop(state.key);
  watch();
});
