// Tells the player what went wrong. A failed action sets `banner` and a failed load sets
// `loadError`, so that neither can overwrite the other.

import { ProxyAuthError, RequestError } from "../api.js";
import { state, update } from "../state.js";

export const NO_FIGURES = {
  stats: null,
  daily: null,
  board: null,
  standings: null,
  dailyResult: null,
};

export const NOT_DONE = "Your last action was not done.";
const PERHAPS_DONE = "Your last action may or may not have been done.";

export function showBanner(text) {
  update({ banner: { text } });
}

function describe(error) {
  if (error instanceof RequestError) {
    return { text: error.message, canRetry: true, isProxyAuth: error instanceof ProxyAuthError };
  }
  reportError(error);
  return { text: "This page made a mistake. Reload it: your games are safe on the server." };
}

export function showLoadError(error) {
  update({ loadError: describe(error) });
}

// After a later load, `isDone` tells from the state whether the action took effect after all.
export function showActionError(error, isDone) {
  const banner = describe(error);
  if (error.mayHaveSucceeded) update({ banner: { ...banner, outcome: PERHAPS_DONE, isDone } });
  else if (error instanceof RequestError) update({ banner: { ...banner, outcome: NOT_DONE } });
  else update({ banner });
}

// Call this after a successful load, which shows what became of an action that failed. The banner
// goes only if the action was done, or the player might believe that Try again had repeated it.
export function settleActionError() {
  const { banner } = state;
  if (!banner?.outcome) return;
  if (banner.isDone?.()) {
    update({ banner: null });
  } else if (banner.canRetry) {
    update({ banner: { text: banner.text, outcome: NOT_DONE, isDone: banner.isDone } });
  }
}

// The token is not erased, because a server on the wrong database rejects a good one too.
export function markTokenRejected() {
  if (state.tokenRejected) return;
  update({ tokenRejected: true, player: null, note: null, games: null, ...NO_FIGURES });
  showBanner("Your account was removed, or its token no longer works here. You are now a guest.");
}

// Shows a field's error beside its form, and rethrows any other error.
export function showFormError(place, error) {
  if (!error.field) throw error;
  update({ note: { place, text: error.message, field: error.field } });
}
