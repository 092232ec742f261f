// Brings the state up to date with storage, the address and the server. This and the player's
// actions share one queue, so that a late answer never overwrites a newer one.
// A refresh only loads: it closes no dialog, and overwrites no action's message.

import { findGame, NOT_DONE, RequestError, request } from "../api.js";
import { canMove, isOver, isRanked, moveCount } from "../selectors.js";
import {
  isStoredToken,
  navigate,
  readAddress,
  reloadStorage,
  state,
  store,
  update,
} from "../state.js";
import { describe, markTokenRejected, showBanner, showLoadError } from "./errors.js";
import { chooseBoard, dropFigures, loadPanels, suggestDifficulty } from "./panels.js";
import { resendUnansweredReplacement } from "./replacement.js";

class AccountChangedError extends RequestError {}

let queue = Promise.resolve();
let refreshIsDue = false;

// Queues something that the player asked for, unless their last action is still running.
export function runAction(action) {
  if (state.busy) return;
  const { token } = state;
  update({ busy: true, banner: null, note: null });
  queue = queue.then(async () => {
    try {
      requireAccount(token);
      await action();
      if (state.loadError) refresh(); // The server is back, so the panels can be filled again.
    } catch (error) {
      // Loading again finds out who is playing now.
      if (error instanceof AccountChangedError || error.code === "invalid_token") await sync();
      if (error instanceof AccountChangedError) showBanner(error.message);
      else if (!state.tokenRejected || error.code !== "invalid_token")
        update({ banner: describe(error) });
    }
    update({ busy: false });
  });
}

// Loads everything again, and repeats no action but the replacement of a token.
export function tryAgain() {
  if (state.busy) return;
  update({ busy: true });
  queue = queue.then(async () => {
    const { banner } = state;
    const isLoaded = await sync();
    update({ busy: false, ...(isLoaded && state.banner === banner && { banner: null }) });
  });
}

// Keeps an action from reaching another account than the one that it was asked for.
export function requireAccount(token) {
  if (isStoredToken(token)) return;
  throw new AccountChangedError("Another tab has changed who is playing, so that was not done.");
}

// Another tab, device or player may have changed things. A proxy's password prompt also returns
// the focus when it closes, and a refresh then would open it again.
export function refreshUnasked() {
  if (![state.banner, state.loadError].some((each) => each?.isProxyAuth)) refresh();
}

export function refresh() {
  if (refreshIsDue) return queue;
  refreshIsDue = true;
  queue = queue.then(() => {
    refreshIsDue = false;
    return sync();
  });
  return queue;
}

// Returns whether it worked. The panels are left to load by themselves.
export async function sync() {
  try {
    reloadStorage();
    if (!state.difficulties.length) {
      update({ difficulties: (await request("GET", "difficulties", { token: null })).items });
    }
    await resendUnansweredReplacement();
    await loadPlayer();
    await followAddress();
  } catch (error) {
    showLoadError(error);
    dropFigures();
    return false;
  }
  // The page now shows what came of an action that had no answer, so that doubt is over.
  if (state.banner?.fate && state.banner.fate !== NOT_DONE) update({ banner: null });
  loadPanels().then((isTokenRefused) => isTokenRefused && refresh());
  return true;
}

async function loadPlayer() {
  const { token } = state;
  if (!token) return;
  try {
    const { player, items, daily } = await request("GET", "players/me/stats", { token });
    if (!isStoredToken(token)) return;
    const isNew = !state.player;
    if (state.tokenRejected) update({ tokenRejected: false, banner: null, note: null });
    update({ player, stats: items, dailyStats: daily, statsAreBehind: false });
    store({ name: player.name });
    const top = items.reduce((most, each) => (each.played > most.played ? each : most));
    if (isNew && !state.game && top.played) suggestDifficulty(top.difficulty);
  } catch (error) {
    if (error.code !== "invalid_token") throw error;
    markTokenRejected();
  }
}

async function followAddress() {
  const { hash } = location;
  const { screen, id, wasOpen, isNewVisit } = readAddress();
  const wanted = isNewVisit ? state.storedGames.find(({ forFriend }) => !forFriend)?.id : id;
  const game = wanted && (await findGame(wanted));
  if (location.hash !== hash) return; // The player has moved on, and another sync is due.
  if (game && (!isNewVisit || canMove(state, game))) return openGame(game, { replace: true });
  navigate(screen === "game" ? "menu" : screen, null, { replace: true });
  if (screen !== "game" || (wasOpen && state.tokenRejected)) return; // Its banner says why.
  showBanner(`That game is not on this server${wasOpen ? " any more." : ". Check the link."}`);
}

const hasMoved = (old, game) => moveCount(old) !== moveCount(game) || old.status !== game.status;

// Follows a game that someone else is playing.
export async function watch() {
  const { game, loadError } = state;
  if (document.hidden || loadError?.isProxyAuth || !game || isOver(game) || canMove(state)) return;
  try {
    const latest = await findGame(game.id);
    if (!latest || loadError || hasMoved(game, latest)) refresh();
  } catch (error) {
    showLoadError(error);
  }
}

export function openGame(game, options) {
  const shown = state.game?.id === game.id && state.game;
  if (shown && hasMoved(shown, game)) update({ message: null }); // It answered an earlier move.
  if (!shown && isRanked(game)) suggestDifficulty(game.difficulty);
  navigate("game", game, options);
}

export function showBoard(choice) {
  chooseBoard(choice);
  refresh();
}
