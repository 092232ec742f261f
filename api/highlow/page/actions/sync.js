// Brings the state up to date with storage, the address and the server. This and the player's
// actions share one queue, so that a late answer never overwrites a newer one.

import { findDaily, findGame, RequestError, request } from "../api.js";
import { canMove, isOver, isRanked, localDay, moveCount } from "../selectors.js";
import {
  isStoredToken,
  navigate,
  readAddress,
  reloadStorage,
  state,
  store,
  update,
} from "../state.js";
import { markTokenRejected, showBanner, showError } from "./errors.js";
import { chooseBoard, loadPanels } from "./panels.js";

class AccountChangedError extends RequestError {}

let queue = Promise.resolve();
let refreshIsDue = false;

// Queues something that the player asked for, unless their last action is still running.
export function runAction(action) {
  if (state.busy) return;
  const { token, banner, fate } = state;
  update({ busy: true, banner: null, note: null, fate: action === sync ? fate : null });
  queue = queue.then(async () => {
    try {
      requireAccount(token);
      await action();
      if (banner && action !== sync) refresh(); // The same failure may have left a panel empty.
    } catch (error) {
      if (error instanceof AccountChangedError) refresh().then(() => showBanner(error.message));
      else showError(error);
      if (error.code === "invalid_token") loadPanels();
    }
    update({ busy: false });
  });
}

// Keeps an action from reaching another account than the one that it was asked for.
export function requireAccount(token) {
  if (isStoredToken(token)) return;
  throw new AccountChangedError("Another tab has changed who is playing, so that was not done.");
}

// Another tab or device may have changed things meanwhile. A proxy's password prompt also returns
// the focus when it closes, and a refresh then would open it again.
export function refreshOnReturn() {
  if (!state.banner?.isProxyAuth) refresh();
}

export function refresh() {
  if (refreshIsDue) return queue;
  refreshIsDue = true;
  queue = queue.then(() => {
    refreshIsDue = false;
    return sync().catch(showError);
  });
  return queue;
}

export async function sync() {
  reloadStorage();
  if (!state.difficulties.length) {
    update({ difficulties: (await request("GET", "difficulties", { token: null })).items });
  }
  await loadPlayer();
  await followAddress();
  loadPanels();
}

export async function loadPlayer() {
  const { token } = state;
  if (!token) return;
  try {
    const { player, items, daily } = await request("GET", "players/me/stats", { token });
    if (!isStoredToken(token)) return;
    const isNew = !state.player;
    if (state.tokenRejected) update({ tokenRejected: false, banner: null });
    update({ player, stats: items, dailyStats: daily });
    store({ name: player.name });
    const top = items.reduce((most, each) => (each.played > most.played ? each : most));
    if (isNew && !state.game && top.played) chooseBoard({ difficulty: top.difficulty });
  } catch (error) {
    if (error.code !== "invalid_token") throw error;
    markTokenRejected();
  }
}

async function followAddress() {
  const { hash } = location;
  const { screen, id, wasOpen, isNewVisit } = readAddress();
  const resumes = screen === "menu" && isNewVisit;
  const wanted = resumes ? state.storedGames.find(({ forFriend }) => !forFriend)?.id : id;
  let game = wanted && (await findGame(wanted));
  const isStale = !game || (isOver(game) && game.day !== localDay());
  if (screen === "daily" && isStale) game = (await findDaily()).game;
  if (location.hash !== hash) return; // The player has moved on, and another sync is due.
  if (game && (!resumes || canMove(state, game))) return openGame(game, { replace: true });
  navigate(["game", "daily"].includes(screen) ? "menu" : screen, null, { replace: true });
  if (screen !== "game" || (wasOpen && state.tokenRejected)) return; // Its banner says why.
  showBanner(`That game is not on this server${wasOpen ? " any more." : ". Check the link."}`);
}

const hasMoved = (old, game) => moveCount(old) !== moveCount(game) || old.status !== game.status;

// Follows a game that someone else is playing. A failure stops it until the banner has gone.
export async function watch() {
  const { game, banner } = state;
  if (document.hidden || banner?.canRetry || !game || isOver(game) || canMove(state)) return;
  try {
    const latest = await findGame(game.id);
    if (!latest || hasMoved(game, latest)) refresh();
  } catch (error) {
    showError(error);
  }
}

export function openGame(game, options) {
  const shown = state.game?.id === game.id && state.game;
  if (shown && hasMoved(shown, game)) update({ message: null, dialog: null });
  navigate("game", game, options);
  if (!shown && isRanked(game)) chooseBoard({ difficulty: game.difficulty });
}
