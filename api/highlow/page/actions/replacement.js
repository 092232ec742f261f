// Replaces the token. The old one is kept until the new one has come, since for five minutes the
// server answers a resend with the same new token.

import { NOT_DONE, request } from "../api.js";
import { isStoredToken, state, store, update } from "../state.js";

// After this long, a request that never arrived is dropped, and does not sign other devices out.
const RESEND_MS = 5 * 60_000;

export async function sendReplacement() {
  const old = state.token;
  store({ replacing: JSON.stringify({ token: old, at: Date.now() }) });
  const { token } = await request("POST", "players/me/token", { token: old }).catch((error) => {
    if (error.fate === NOT_DONE) store({ replacing: null });
    throw error;
  });
  if (![old, token].some(isStoredToken)) return; // Another tab has changed who is playing.
  store({ token, replacing: null });
  const text = "This is your new token. The old one no longer works.";
  update({ dialog: "token", note: { place: "dialog", text, ok: true } });
}

export async function resendUnansweredReplacement() {
  const { replacing, token } = state;
  if (!replacing || replacing.token !== token || Date.now() - replacing.at > RESEND_MS) return;
  await sendReplacement().catch((error) => {
    if (error.code !== "invalid_token") throw error;
  });
}
