// Tells the player what went wrong. A failed action sets `banner` and a failed load sets
// `loadError`, so that neither can overwrite the other.

import { isInvalidToken, ProxyAuthError, RequestError } from "../api.js";
import { isStoredToken, state, update } from "../state.js";

export const NO_FIGURES = {
  stats: null,
  daily: null,
  board: null,
  standings: null,
  dailyResult: null,
};

export const NOT_DONE = "Your last action was not done.";
const PERHAPS_DONE = "Your last action may or may not have been done.";

export class AccountChangedError extends RequestError {}

// Keeps an action from reaching another account than the one that it was asked for.
export function requireAccount(token) {
  if (isStoredToken(token)) return;
  throw new AccountChangedError("Another tab has changed who is playing, so that was not done.");
}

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

// `runAction` describes `recovery`.
export function showActionError(error, recovery) {
  const banner = describe(error);
  if (error.mayHaveSucceeded) {
    const outcome = recovery.advice ? `${PERHAPS_DONE} ${recovery.advice}` : PERHAPS_DONE;
    update({ banner: { ...banner, outcome, recovery } });
  } else if (error instanceof RequestError) {
    update({ banner: { ...banner, outcome: NOT_DONE } });
  } else {
    update({ banner });
  }
}

// Asks the server what became of an action that failed. The banner goes only if the action was
// done, or the player might believe that Try again had repeated it. A request can arrive late, so
// each refresh asks again, even after the answer was no.
export async function settleActionError() {
  const { banner } = state;
  if (!banner?.recovery?.isDone) return;
  const isDone = await banner.recovery.isDone().catch((error) => {
    if (!isInvalidToken(error)) throw error; // The rest of the refresh deals with a rejected token.
  });
  if (state.banner !== banner) return; // The player has moved on.
  if (isDone) {
    update({ banner: null });
    await banner.recovery.onDone?.();
  } else if (isDone === false && banner.outcome !== NOT_DONE) {
    update({ banner: { ...banner, outcome: NOT_DONE } });
  }
}

// Call this after a successful load, since another one would tell the player nothing more.
export function hideTryAgain() {
  const { banner } = state;
  if (banner?.canRetry) update({ banner: { ...banner, canRetry: false, isProxyAuth: false } });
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
