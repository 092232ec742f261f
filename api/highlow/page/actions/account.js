// Changes the account. A token is the only way into one, so none is erased unless the player asks.

import { isInvalidToken, RequestError, request } from "../api.js";
import { isStoredToken, navigate, state, store, storeAccount, update } from "../state.js";
import { showFormError } from "./errors.js";
import { panelsLoaded } from "./panels.js";
import { checkForReplacement, startReplacement } from "./replacement.js";
import { syncSpareToken } from "./spare.js";
import { requireAccount, runAction, sync } from "./sync.js";

const SIGNED_UP = "Saved. New games are yours. To keep them safe, copy your token under Account.";
const ACCOUNT_RESTORED = "This browser already had an account, so you are signed in to that one.";
const NOT_A_TOKEN = "That is not a token. A token starts with hl_.";
const UNKNOWN_TOKEN = "That token is incomplete or was replaced, or its account was removed.";
const SPARE_NOT_DELETED =
  "Signed out, but the spare copy of your token could not be deleted, so the next user of this " +
  "browser could be signed in as you. Reload this page once the server is back, or clear this " +
  "site's cookies.";

// A note is scrolled into view, so it waits for the panels that could push it out again.
async function syncAndNote(text) {
  await sync();
  await panelsLoaded;
  if (!state.tokenRejected) update({ note: { place: "account", text, ok: true } });
}

export function signUp(name) {
  runAction(async () => {
    // If the spare copy could not be read earlier, a new account would now overwrite it.
    await syncSpareToken();
    if (state.token) return syncAndNote(ACCOUNT_RESTORED);
    try {
      const token = await createNamedAccount(name);
      requireAccount(null);
      storeAccount(token);
      store({ spare: null });
    } catch (error) {
      return showFormError("account", error);
    }
    await syncAndNote(SIGNED_UP);
    if (!state.tokenIsStored) update({ dialog: "token" });
  });
}

// The account is made with a random name and then renamed. If it were named at once, a lost
// response would leave the name taken by an account whose token nobody has.
async function createNamedAccount(name) {
  const isNewAccount = !state.signUpToken;
  const token = state.signUpToken ?? (await request("POST", "players")).token;
  requireAccount(null);
  store({ spare: token });
  try {
    await request("PATCH", "players/me", { body: { name }, token });
    return token;
  } catch (error) {
    if (!isInvalidToken(error) || isNewAccount) throw error;
    // The account that an earlier attempt made has been removed since.
    store({ spare: null });
    return createNamedAccount(name);
  }
}

export function rename(name) {
  const oldName = state.player?.name;
  const send = async () => {
    try {
      update({ player: await request("PATCH", "players/me", { body: { name } }) });
    } catch (error) {
      return showFormError("account", error);
    }
    await syncAndNote("Saved.");
  };
  runAction(send, { isDone: () => state.player?.name !== oldName });
}

// Opens a dialog that shows the token, once that is known to be the account's latest.
export function openTokenDialog(dialog) {
  if (state.busy) return;
  if (!state.replacementKey) return update({ dialog, note: null });
  runAction(async () => {
    if (await checkForReplacement()) await sync();
    else update({ dialog });
  });
}

export function signIn(pasted) {
  const oldToken = state.token;
  const token = pasted.match(/hl_[\w-]+/)?.[0];
  const showError = (text) => update({ note: { place: "dialog", text } });
  runAction(async () => {
    if (!token) return showError(NOT_A_TOKEN);
    try {
      if (await checkForReplacement()) return sync();
      await request("GET", "players/me", { token });
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      return showError(isInvalidToken(error) ? UNKNOWN_TOKEN : error.message);
    }
    if (state.dialog !== "signIn") return; // It was cancelled meanwhile.
    requireAccount(oldToken);
    update({ dialog: null });
    storeAccount(token);
    await syncAndNote("Signed in.");
  });
}

export function checkAgain() {
  runAction(async () => {
    const isLoaded = await sync();
    if (isLoaded && state.tokenRejected) {
      update({ note: { place: "account", text: "The server still rejects the token." } });
    }
  });
}

export function signOut() {
  const { token } = state;
  runAction(async () => {
    // If the token that the player has just copied is dead, they must see the new one first.
    if (await checkForReplacement()) return sync();
    requireAccount(token);
    storeAccount(null);
    await syncAndNote("Signed out.");
    const isSpareDeleted = await syncSpareToken();
    if (!isSpareDeleted) update({ note: { place: "account", text: SPARE_NOT_DELETED } });
  });
}

export function removeAccount() {
  runAction(async () => {
    const { token } = state;
    await request("DELETE", "players/me");
    if (state.game) navigate("menu"); // Unfinished games are deleted with their player.
    if (!isStoredToken(token)) return;
    storeAccount(null);
    await syncAndNote("Your account is removed.");
  });
}

export function replaceToken() {
  runAction(async () => {
    await startReplacement();
    await sync();
  });
}
