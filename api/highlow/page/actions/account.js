// Changes the account. A token is the only way into one, so none is erased unless the player asks.

import { findPlayer, isInvalidToken, RequestError, request } from "../api.js";
import { isStoredToken, navigate, state, storeAccount, update } from "../state.js";
import { requireAccount, showFormError } from "./errors.js";
import { panelsLoaded } from "./panels.js";
import { checkForReplacement, startReplacement } from "./replacement.js";
import { createNamedAccount } from "./signup.js";
import { syncSpareToken } from "./spare.js";
import { runAction, sync } from "./sync.js";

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
  const onDone = () => syncAndNote(SIGNED_UP);
  const send = async () => {
    // If the spare copy could not be read earlier, a new account would now overwrite it.
    await syncSpareToken();
    if (state.token) return syncAndNote(ACCOUNT_RESTORED);
    try {
      await createNamedAccount(name);
    } catch (error) {
      return showFormError("account", error);
    }
    await onDone();
  };
  // If any name was saved, the refresh has signed in before it asks this.
  const isDone = async () => {
    if (!state.token) return false;
    return hasName(await request("GET", "players/me"), name) || undefined;
  };
  runAction(send, { isDone, onDone });
}

export function rename(name) {
  const before = state.player;
  const onDone = () => syncAndNote("Saved.");
  const send = async () => {
    try {
      update({ player: await request("PATCH", "players/me", { body: { name } }) });
    } catch (error) {
      return showFormError("account", error);
    }
    await onDone();
  };
  const isDone = async () => {
    const player = await findPlayer(before.id);
    if (player && hasName(player, name)) return true;
    return player?.name === before.name ? false : undefined;
  };
  runAction(send, { isDone, onDone });
}

// A stray space makes no other name. The server may tidy a name further, or another device may have
// changed it since, so a different name does not prove that the typed one was never saved.
const hasName = (player, typed) => player.name === typed.trim().replace(/\s+/g, " ");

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
    // On plain HTTP the server stores no copy, so none is left behind.
    if (!isSpareDeleted && location.protocol === "https:") {
      update({ note: { place: "account", text: SPARE_NOT_DELETED } });
    }
  });
}

export function removeAccount() {
  const { token, player } = state;
  const onDone = async () => {
    if (state.game) navigate("menu"); // Unfinished games are deleted with their player.
    if (!isStoredToken(token)) return;
    storeAccount(null);
    await syncAndNote("Your account is removed.");
  };
  const send = async () => {
    await request("DELETE", "players/me");
    await onDone();
  };
  // A rejected token would prove nothing, since it may have been replaced on another device.
  const isDone = async () => !(await findPlayer(player.id));
  runAction(send, { isDone, onDone });
}

export function replaceToken() {
  const { token } = state;
  const send = async () => {
    await startReplacement();
    await sync();
  };
  // Another tab may have fetched the new token already.
  const isDone = async () => state.token !== token || checkForReplacement();
  runAction(send, { isDone });
}
