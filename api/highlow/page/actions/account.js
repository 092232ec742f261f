// Changes the account. A token is the only way into one, so none is erased unless the player asks.

import { RequestError, request } from "../api.js";
import { isStoredToken, navigate, state, store, update } from "../state.js";
import { showFormError } from "./errors.js";
import { panelsLoaded } from "./panels.js";
import { sendReplacement } from "./replacement.js";
import { requireAccount, runAction, sync } from "./sync.js";

const NO_ACCOUNT = { token: null, name: null, replacing: null };

// A note is scrolled into view, so it waits for the panels that could push it out again.
async function syncAndNote(text) {
  await sync();
  await panelsLoaded;
  if (!state.tokenRejected) update({ note: { place: "account", text, ok: true } });
}

export function signUp(name) {
  runAction(async () => {
    try {
      const token = await createNamedAccount(name);
      requireAccount(null);
      store({ token, spare: null });
    } catch (error) {
      return showFormError("account", error);
    }
    await syncAndNote(
      "Saved. New games are yours. To keep them safe, copy your token under Account.",
    );
    if (!state.tokenIsStored) update({ dialog: "token" });
  });
}

// The account is made with a random name and then renamed. If it were named at once, a lost answer
// would leave the name taken by an account whose token nobody has.
async function createNamedAccount(name) {
  const isFresh = !state.pendingToken;
  const token = state.pendingToken ?? (await request("POST", "players")).token;
  requireAccount(null);
  store({ spare: token });
  try {
    await request("PATCH", "players/me", { body: { name }, token });
    return token;
  } catch (error) {
    if (error.code !== "invalid_token" || isFresh) throw error;
    store({ spare: null });
    return createNamedAccount(name);
  }
}

export function rename(name) {
  runAction(async () => {
    try {
      update({ player: await request("PATCH", "players/me", { body: { name } }) });
    } catch (error) {
      return showFormError("account", error);
    }
    await syncAndNote("Saved.");
  });
}

export function signIn(pasted) {
  const [before, token] = [state.token, pasted.match(/hl_[\w-]+/)?.[0]];
  const refuse = (text) => update({ note: { place: "dialog", text } });
  runAction(async () => {
    if (!token) return refuse("That is not a token. A token starts with hl_.");
    try {
      await request("GET", "players/me", { token });
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      const unknown = "That token is incomplete or was replaced, or its account was removed.";
      return refuse(error.code === "invalid_token" ? unknown : error.message);
    }
    if (state.dialog !== "signIn") return; // It was cancelled meanwhile.
    requireAccount(before);
    update({ dialog: null });
    store({ ...NO_ACCOUNT, token });
    await syncAndNote("Signed in.");
  });
}

export function checkAgain() {
  runAction(async () => {
    if ((await sync()) && state.tokenRejected)
      update({ note: { place: "account", text: "It is still refused." } });
  });
}

export function signOut() {
  runAction(() => forgetAccount("Signed out."));
}

export function removeAccount() {
  runAction(async () => {
    const { token } = state;
    await request("DELETE", "players/me");
    if (state.game) navigate("menu"); // Unfinished games are deleted with their player.
    if (isStoredToken(token)) await forgetAccount("Your account is removed.");
  });
}

async function forgetAccount(note) {
  store(NO_ACCOUNT);
  await syncAndNote(note);
}

export function replaceToken() {
  runAction(async () => {
    await sendReplacement();
    await sync();
  });
}
