// The account. Its token is its only key, so nothing here drops one that the player has not let go.

import { request, Trouble } from "../api.js";
import { go, isStoredToken, state, store, update } from "../state.js";
import { blameForm, warn } from "./errors.js";
import { act, requireAccount, sync } from "./sync.js";

const NO_ACCOUNT = { token: null, name: null };

const tell = (text, place = "account") => update({ note: { place, text, ok: true } });

export function signUp(name) {
  act(async () => {
    try {
      const token = await nameSpareAccount(name);
      requireAccount(null);
      store({ token, spare: null });
    } catch (error) {
      return blameForm("account", error);
    }
    await sync();
    tell("Saved. New games are yours. To keep them safe, copy your token under Account.");
    if (!state.tokenIsStored) update({ dialog: "token" });
  });
}

// The token is stored before the name is claimed, so a lost answer never leaves the name taken by
// nobody. Until it has the name, the account is a spare, and the player is still a guest.
async function nameSpareAccount(name) {
  const isFresh = !state.spareToken;
  const token = state.spareToken ?? (await request("POST", "players")).token;
  requireAccount(null);
  store({ spare: token });
  try {
    await request("PATCH", "players/me", { body: { name }, token });
    return token;
  } catch (error) {
    if (error.code !== "invalid_token" || isFresh) throw error;
    store({ spare: null });
    return nameSpareAccount(name);
  }
}

export function rename(name) {
  act(async () => {
    try {
      await request("PATCH", "players/me", { body: { name } });
    } catch (error) {
      return blameForm("account", error);
    }
    await sync();
    tell("Saved.");
  });
}

export function signIn(pasted) {
  const [before, token] = [state.token, pasted.match(/hl_[\w-]+/)?.[0]];
  const refuse = (text) => update({ note: { place: "dialog", text } });
  act(async () => {
    if (!token) return refuse("That is not a token. A token starts with hl_.");
    try {
      await request("GET", "players/me", { token });
    } catch (error) {
      if (!(error instanceof Trouble)) throw error;
      const unknown = "That token is incomplete or was replaced, or its account was removed.";
      return refuse(error.code === "invalid_token" ? unknown : error.message);
    }
    if (state.dialog !== "signIn") return; // It was cancelled meanwhile.
    requireAccount(before);
    update({ dialog: null });
    store({ ...NO_ACCOUNT, token });
    await sync();
    tell("Signed in.");
  });
}

export function checkAgain() {
  act(async () => {
    await sync();
    if (state.refused) update({ note: { place: "account", text: "It still does not work." } });
  });
}

export function signOut() {
  act(() => forgetAccount("Signed out."));
}

export function removeAccount() {
  act(async () => {
    const { token } = state;
    await request("DELETE", "players/me");
    if (state.game) go("menu"); // An unfinished game goes with its player.
    if (isStoredToken(token)) await forgetAccount("Your account is removed.");
  });
}

async function forgetAccount(farewell) {
  store(NO_ACCOUNT);
  await sync();
  tell(farewell);
}

// The answer holds the only copy of the new token, so it is waited for without limit.
export function replaceToken() {
  act(async () => {
    const askToStay = (event) => event.preventDefault();
    let token;
    try {
      addEventListener("beforeunload", askToStay);
      ({ token } = await request("POST", "players/me/token", { patient: true }));
    } catch (error) {
      if (error.code) throw error;
      return warn(
        "No answer came, so the token may or may not have been replaced. Reload the page: if the " +
          "server no longer knows yours, its operator can give you a new one for the same account.",
      );
    } finally {
      removeEventListener("beforeunload", askToStay);
    }
    store({ token });
    update({ dialog: "token" });
    tell("This is your new token. The old one no longer works.", "dialog");
    await sync();
  });
}
