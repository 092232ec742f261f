// Makes a named account, in a way that survives a lost response.
//
// The account is made with a random name, its token is stored, and only then is it renamed. If it
// were named at once, a lost response would leave the name taken by an account whose token nobody has.

import { isInvalidToken, request } from "../api.js";
import { isStoredToken, reloadStorage, state, store, storeAccount, update } from "../state.js";
import { requireAccount } from "./errors.js";

// Signs up, and signs in. An account that an earlier attempt left is used again.
export async function createNamedAccount(name) {
  const isNewAccount = !state.signUpToken;
  const token = state.signUpToken ?? (await createAccount());
  try {
    await request("PATCH", "players/me", { body: { name }, token });
  } catch (error) {
    if (error.field) await discard(token); // It would be an empty row in the operator's lists.
    if (!isInvalidToken(error) || isNewAccount) throw error;
    forget(token); // The account that an earlier attempt made has been removed since.
    return createNamedAccount(name);
  }
  if (!isStoredToken(token)) requireAccount(null);
  signIn(token);
}

async function createAccount() {
  const { token, name } = await request("POST", "players");
  if (!isStoredToken(null)) await discard(token);
  requireAccount(null);
  store({ spareName: name, spare: token });
  return token;
}

// Signs in if a sign-up that seemed to fail has saved a name after all, even on a later visit.
// It returns whether it has signed in.
export async function recoverSignUp() {
  const { token, signUpToken, signUpRandomName } = state;
  if (token || !signUpToken || !signUpRandomName) return false;
  try {
    const { name } = await request("GET", "players/me", { token: signUpToken });
    if (name === signUpRandomName || !isStoredToken(null)) return false;
  } catch (error) {
    if (!isInvalidToken(error)) throw error;
    forget(signUpToken);
    return false;
  }
  signIn(signUpToken);
  return true;
}

function signIn(token) {
  storeAccount(token);
  forget(token);
  if (!state.tokenIsStored) update({ dialog: "token" });
}

async function discard(token) {
  if (isStoredToken(token)) return; // Another tab has given it a name meanwhile, and plays as it.
  try {
    await request("DELETE", "players/me", { token });
    forget(token);
  } catch {} // The token stays stored, so the next attempt uses that account.
}

function forget(token) {
  reloadStorage();
  if (state.signUpToken === token) store({ spare: null, spareName: null });
}
