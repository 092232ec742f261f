// Tells the player what went wrong. An action's failure and a load's are kept apart, so that
// neither can overwrite the other.

import { ProxyAuthError, RequestError } from "../api.js";
import { state, update } from "../state.js";

export const NO_FIGURES = { stats: null, daily: null, board: null, standings: null, place: null };

export function showBanner(text) {
  update({ banner: { text } });
}

export function describe(error) {
  if (error instanceof RequestError) {
    const isProxyAuth = error instanceof ProxyAuthError;
    return { text: error.message, fate: error.fate, canRetry: true, isProxyAuth };
  }
  reportError(error);
  return { text: "This page made a mistake. Reload it: your games are safe on the server." };
}

export function showLoadError(error) {
  update({ loadError: describe(error) });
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
