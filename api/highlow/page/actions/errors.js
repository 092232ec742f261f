// Tells the player what went wrong. No request is retried automatically, so nothing can loop.

import { ProxyAuthError, RequestError } from "../api.js";
import { state, update } from "../state.js";

export function showBanner(text, { canRetry, isProxyAuth } = {}) {
  update({ banner: { text, canRetry, isProxyAuth } });
}

export function showError(error) {
  if (error.fate) update({ fate: error.fate });
  if (error.code === "invalid_token") {
    markTokenRejected();
  } else if (error instanceof RequestError) {
    showBanner(error.message, { canRetry: true, isProxyAuth: error instanceof ProxyAuthError });
  } else {
    reportError(error);
    showBanner("This page made a mistake. Reload it: your games are safe on the server.");
  }
}

// The token is not erased, because a server on the wrong database rejects a good one too.
export function markTokenRejected() {
  if (state.tokenRejected) return;
  const panels = { stats: null, daily: null, games: null, board: null };
  update({ tokenRejected: true, player: null, dialog: null, ...panels });
  showBanner("Your account was removed, or its token no longer works here. You are now a guest.");
}

// Shows a field's error beside its form, and rethrows any other error.
export function showFormError(place, error) {
  if (!error.field) throw error;
  update({ note: { place, text: error.message, field: error.field } });
}
