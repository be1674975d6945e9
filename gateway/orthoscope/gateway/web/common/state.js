// What the whole page is drawn from. After changing it, call `update` of ui.js.

/** @import { Caller, GetCatalogueResponse } from "../openapi.js" */

/**
 * A screen. Its own state lives in the object that its `view` belongs to.
 * @typedef {{ view: () => unknown, leave?: () => void }} Page
 */

export const state = {
  /** The sign-in's token. */
  key: "",
  /** @type {Caller | null} */
  caller: null,
  /** @type {GetCatalogueResponse | null} */
  catalogue: null,
  /** @type {Page | null} */
  page: null,
};

/** @param {string} scope */
export const may = (scope) => state.caller?.scopes.includes(scope) ?? false;

/** The server's definitions. Every screen but the sign-in has them. */
export function catalogue() {
  if (!state.catalogue) throw new Error("Nobody is signed in.");
  return state.catalogue;
}
