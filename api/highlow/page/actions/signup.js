// Makes a named account, in a way that survives a lost response.
//
// The account is made with a random name, its token is stored, and only then is it renamed. If it
// were named at once, a lost response would leave the name taken by an account whose token nobody has.

import { isInvalidToken, request } from "../api.js";
import { isStoredToken, reloadStorage, state, store, storeAccount } from "../state.js";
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

// Asks whether a sign-up that seemed to fail has saved its name after all.
export async function hasSavedName() {
  const { signUpToken: token, signUpRandomName: randomName } = state;
  if (!token || !randomName) return false;
  try {
    return (await request("GET", "players/me", { token })).name !== randomName;
  } catch (error) {
    if (!isInvalidToken(error)) throw error;
    forget(token);
    return false;
  }
}

// Signs in to the account of such a sign-up, even on a later visit.
export async function recoverSignUp() {
  const { token, signUpToken } = state;
  if (!token && (await hasSavedName()) && isStoredToken(null)) signIn(signUpToken);
}

function signIn(token) {
  storeAccount(token);
  forget(token);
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
