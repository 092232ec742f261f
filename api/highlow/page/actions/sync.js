// Brings the state up to date with storage, the address and the server. These loads and the
// player's actions share one queue, so that a late response never overwrites a newer one.
// A refresh only loads: it closes no dialog, and repeats no action.

import { findGame, isInvalidToken, request } from "../api.js";
import { canMove, hasMoved, isOver, isRanked } from "../selectors.js";
import {
  isStoredToken,
  navigate,
  readAddress,
  reloadStorage,
  state,
  store,
  update,
} from "../state.js";
import {
  AccountChangedError,
  hideTryAgain,
  markTokenRejected,
  NOT_DONE,
  requireAccount,
  settleActionError,
  showActionError,
  showBanner,
  showLoadError,
} from "./errors.js";
import { chooseBoard, dropFigures, loadPanels, suggestDifficulty } from "./panels.js";
import { recoverReplacement } from "./replacement.js";
import { recoverSignUp } from "./signup.js";
import { syncSpareToken } from "./spare.js";

let queue = Promise.resolve();
let isRefreshQueued = false;

// Queues something that the player asked for, unless their last action is still running.
//
// A request can take effect although it seems to fail. `recovery` says what the page does then:
// - `isDone` asks the server whether this action happened. It resolves to true only if it finds the
//   action's own trace, such as this guess or this name. Any other change proves nothing, since an
//   earlier action or another device may have made it. It resolves to false if the trace is surely
//   missing. If it resolves to undefined, or is left out, the page says that it does not know.
// - `onDone` does the rest of the action, once `isDone` has said true.
// - `advice` is a sentence to show while the page does not know.
export function runAction(action, recovery = {}) {
  if (state.busy) return;
  const { token } = state;
  update({ busy: true, banner: null, note: null });
  queue = queue.then(async () => {
    try {
      requireAccount(token);
      await action();
      if (state.loadError) refresh(); // The server is back, so the panels can be filled again.
    } catch (error) {
      await handleFailure(error, recovery);
    }
    update({ busy: false });
  });
}

async function handleFailure(error, recovery) {
  if (error instanceof AccountChangedError) {
    await sync();
    showBanner(error.message);
  } else if (isInvalidToken(error)) {
    // The sync either finds the token's replacement, or shows its own banner about the rejection.
    const isLoaded = await sync();
    const reason = isLoaded ? {} : state.loadError;
    if (!state.tokenRejected) update({ banner: { ...reason, outcome: NOT_DONE } });
  } else {
    showActionError(error, recovery);
  }
}

// Loads everything again. It repeats no action.
export function tryAgain() {
  if (state.busy) return;
  update({ busy: true });
  queue = queue.then(async () => {
    await sync();
    update({ busy: false });
  });
}

// Call this when another tab, device or player may have changed things. It does nothing after a
// proxy's password prompt: closing the prompt returns the focus, and a refresh would open it again.
export function refreshInBackground() {
  if (!state.banner?.isProxyAuth && !state.loadError?.isProxyAuth) refresh();
}

export function refresh() {
  if (isRefreshQueued) return queue;
  isRefreshQueued = true;
  queue = queue.then(() => {
    isRefreshQueued = false;
    return sync();
  });
  return queue;
}

// Returns whether it worked. It starts to load the panels, but does not wait for them.
export async function sync() {
  try {
    reloadStorage();
    await syncSpareToken();
    await recoverSignUp();
    await settleActionError();
    await loadDifficulties();
    await loadPlayer();
    await followAddress();
  } catch (error) {
    showLoadError(error);
    dropFigures();
    return false;
  }
  hideTryAgain();
  loadPanels().then(({ isTokenRejected }) => {
    if (isTokenRejected) refresh();
  });
  return true;
}

async function loadDifficulties() {
  if (state.difficulties.length) return;
  const { items } = await request("GET", "difficulties", { token: null });
  update({ difficulties: items });
}

async function loadPlayer() {
  const { token } = state;
  if (!token) return;
  try {
    const stats = await request("GET", "players/me/stats", { token });
    if (isStoredToken(token)) showPlayer(stats);
  } catch (error) {
    if (!isInvalidToken(error)) throw error;
    if (await recoverReplacement(token)) await loadPlayer();
    else markTokenRejected();
  }
}

function showPlayer({ player, items, daily }) {
  const isNewPlayer = !state.player;
  if (state.tokenRejected) update({ tokenRejected: false, banner: null, note: null });
  update({ player, stats: items, dailyStats: daily, statsAreStale: false });
  store({ name: player.name });
  const mostPlayed = items.reduce((most, stats) => (stats.played > most.played ? stats : most));
  if (isNewPlayer && !state.game && mostPlayed.played) suggestDifficulty(mostPlayed.difficulty);
}

// Opens the screen that the address names. A new visit to `/` resumes the last game instead.
async function followAddress() {
  const { hash } = location;
  const { screen, id, wasOpen, isNewVisit } = readAddress();
  const lastPlayed = state.storedGames.find(({ forFriend }) => !forFriend);
  const gameId = isNewVisit ? lastPlayed?.id : id;
  const game = gameId && (await findGame(gameId));
  if (location.hash !== hash) return; // The player has moved on, and another sync is queued.
  if (game && (!isNewVisit || canMove(state, game))) return openGame(game, { replace: true });
  if (screen !== "game") return navigate(screen, null, { replace: true });

  navigate("menu", null, { replace: true });
  if (!wasOpen) showBanner("That game is not on this server. Check the link.");
  // If the token is rejected, the game went with its account, and the banner already says so.
  else if (!state.tokenRejected) showBanner("That game is not on this server any more.");
}

// Follows a game that someone else is playing.
export async function watch() {
  const { game, loadError } = state;
  const isWatching = game && !isOver(game) && !canMove(state);
  if (!isWatching || document.hidden || loadError?.isProxyAuth) return;
  try {
    const latest = await findGame(game.id);
    if (!latest || loadError || hasMoved(game, latest)) refresh();
  } catch (error) {
    showLoadError(error);
  }
}

export function openGame(game, options) {
  const isAlreadyOpen = state.game?.id === game.id;
  // If the game has moved on elsewhere, the message is about an earlier move.
  if (isAlreadyOpen && hasMoved(state.game, game)) update({ message: null });
  if (!isAlreadyOpen && isRanked(game)) suggestDifficulty(game.difficulty);
  navigate("game", game, options);
}

export function showBoard(choice) {
  chooseBoard(choice);
  refresh();
}
