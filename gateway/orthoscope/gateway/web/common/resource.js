// What a view shows of the server's: fetched when it is first wanted, and again when its input changes.

import { ApiError, isPassing } from "./api.js";
import { report, update } from "./ui.js";

const RETRY_MS = 2000;

/**
 * @template Value
 * @typedef {object} Fetched
 * @property {Value | undefined} value The last that came. While `stale`, it is of an earlier input.
 * @property {boolean} stale
 * @property {ApiError | undefined} error Why this input has no value. An outage is tried again.
 */

/**
 * Gives a function for a view to call with its input, which must be fit for JSON. One request runs
 * at a time, and the page is drawn again when it ends.
 * @template Input, Value
 * @param {(input: Input) => Promise<Value>} load
 * @returns {(input: Input) => Fetched<Value>}
 */
export function resource(load) {
  /** @type {{ key: string, value: Value } | undefined} */
  let last;
  /** @type {{ key: string, error: ApiError } | undefined} */
  let failure;
  /** @type {string | undefined} */
  let asked;
  let running = false;

  /**
   * @param {Input} input
   * @param {string} key
   */
  async function fetchFor(input, key) {
    [asked, running] = [key, true];
    try {
      last = { key, value: await load(input) };
      failure = undefined;
    } catch (error) {
      if (error instanceof ApiError) failure = { key, error };
      else report(error);
      if (isPassing(error)) setTimeout(askAgain, RETRY_MS);
    }
    running = false;
    update();
  }

  function askAgain() {
    asked = undefined;
    update();
  }

  return (input) => {
    const key = JSON.stringify(input ?? null);
    const stale = key !== last?.key;
    if (stale && key !== asked && !running) fetchFor(input, key);
    const error = stale && failure?.key === key ? failure.error : undefined;
    return { value: last?.value, stale, error };
  };
}
