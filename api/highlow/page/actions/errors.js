// Telling the player what went wrong. Nothing is tried again unasked, so nothing can loop.

import { ProxyClash, Trouble } from "../api.js";
import { state, update } from "../state.js";

export function warn(text, { canRetry, halts } = {}) {
  update({ trouble: { text, canRetry, halts } });
}

export function explain(error) {
  if (error.code === "invalid_token") {
    setTokenAside();
  } else if (error instanceof Trouble) {
    warn(error.message, { canRetry: true, halts: error instanceof ProxyClash });
  } else {
    reportError(error);
    warn("This page made a mistake. Reload it: your games are safe on the server.");
  }
}

// A server that was started in the wrong folder refuses a good token, so none is ever erased.
export function setTokenAside() {
  if (state.refused) return;
  update({ refused: true, player: null, stats: null, games: null, dialog: null });
  warn("Your account was removed, or its token no longer works here. For now you are a guest.");
}

// Shows a form's refusal beside it. Any other failure is thrown on.
export function blameForm(place, error) {
  if (!error.field) throw error;
  update({ note: { place, text: error.message, field: error.field } });
}
