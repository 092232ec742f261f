// Replaces the token, in a way that survives a lost response.
//
// The request carries a random key, which is stored first. The server always gives the same new
// token for the same old token and key. The page retries only once the old token is rejected, when
// a retry can change nothing. So a request that never arrived is never carried out later.

import { isInvalidToken, request } from "../api.js";
import { toHex } from "../hex.js";
import { isStoredToken, reloadStorage, state, storeAccount, update } from "../state.js";
import { syncSpareToken } from "./spare.js";

export async function startReplacement() {
  reloadStorage();
  const { token } = state;
  // A stored key is used again, because its request may have arrived, or may still arrive.
  const key = state.replacementKey ?? randomKey();
  storeAccount(token, key);
  await syncSpareToken();
  await sendReplacement(token, key);
}

// Call this only after the server has rejected `oldToken`. It returns whether the browser now holds
// another token, or none. If it returns false, the rejection stands.
export async function recoverReplacement(oldToken) {
  reloadStorage();
  if (state.token === oldToken && state.replacementKey) {
    await sendReplacement(oldToken, state.replacementKey).catch((error) => {
      error.mayHaveSucceeded = false; // A rejected token cannot start a replacement.
      // The key is kept even so, because the server may be on the wrong database.
      if (!isInvalidToken(error)) throw error;
    });
  }
  return state.token !== oldToken;
}

// Call this before the token is shown or forgotten, since a replacement whose response was lost may
// have ended it. It returns whether the token has changed, and throws if it cannot find out.
export async function checkForReplacement() {
  const { token } = state;
  reloadStorage();
  if (state.token !== token) return true;
  if (!state.replacementKey) return false;
  try {
    await request("GET", "players/me", { token });
    return false;
  } catch (error) {
    if (!isInvalidToken(error)) throw error;
    return recoverReplacement(token);
  }
}

async function sendReplacement(oldToken, key) {
  const body = { idempotency_key: key };
  const { token } = await request("POST", "players/me/token", { token: oldToken, body });
  if (isStoredToken(oldToken)) storeAccount(token);
  else reloadStorage(); // Another tab has got the new token first, or has changed who is playing.
  if (state.token === token) {
    const text = "This is your new token. The old one no longer works.";
    update({ dialog: "token", note: { place: "dialog", text, ok: true } });
    await syncSpareToken();
  } else {
    const text =
      "Another tab has changed who is playing, so this browser has not kept your new token. " +
      "The old one no longer works, so copy this one now:";
    update({ banner: { text, token } });
  }
}

// `crypto.randomUUID` would be shorter, but browsers leave it out on plain HTTP.
function randomKey() {
  return toHex(crypto.getRandomValues(new Uint8Array(16)));
}
