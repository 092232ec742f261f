// Bringing the state up to date with storage, the address and the server.

import { findGame, request, Trouble } from "../api.js";
import { canMove, isRanked, movesIn } from "../selectors.js";
import { adoptStorage, go, isStoredToken, readAddress, state, store, update } from "../state.js";
import { explain, setTokenAside, warn } from "./errors.js";
import { chooseBoard, loadPanels } from "./panels.js";

class AccountChanged extends Trouble {}

let queue = Promise.resolve();
let refreshIsDue = false;

// Does what the player asked for, unless their last request is still on its way.
export function act(action) {
  if (state.busy) return;
  const { token, trouble } = state;
  update({ busy: true, trouble: null, note: null });
  queue = queue.then(async () => {
    try {
      requireAccount(token);
      await action();
      if (trouble && action !== sync) refresh(); // The same failure may have left a panel empty.
    } catch (error) {
      if (error instanceof AccountChanged) refresh().then(() => warn(error.message));
      else explain(error);
    }
    update({ busy: false });
  });
}

// What was asked for as one player is never done as another.
export function requireAccount(token) {
  if (isStoredToken(token)) return;
  throw new AccountChanged("Another tab has changed who is playing, so that was not done.");
}

// Another tab or device may have played on or changed the account. But a proxy's password prompt
// hands the focus back too, and to ask again then would prompt without end.
export function catchUp() {
  if (!state.trouble?.halts) refresh();
}

export function refresh() {
  if (refreshIsDue) return queue;
  refreshIsDue = true;
  queue = queue.then(() => {
    refreshIsDue = false;
    return sync().catch(explain);
  });
  return queue;
}

export async function sync() {
  adoptStorage();
  if (!state.levels.length) {
    update({ levels: (await request("GET", "difficulties", { token: null })).items });
  }
  await loadPlayer();
  await followAddress();
  loadPanels();
}

export async function loadPlayer() {
  const { token } = state;
  if (!token) return;
  try {
    const { player, items } = await request("GET", "players/me/stats", { token });
    if (!isStoredToken(token)) return;
    const isNew = !state.player;
    if (state.refused) update({ refused: false, trouble: null });
    update({ player, stats: items });
    store({ name: player.name });
    const favourite = items.reduce((most, each) => (each.played > most.played ? each : most));
    if (isNew && !state.game && favourite.played) chooseBoard({ level: favourite.difficulty });
  } catch (error) {
    if (error.code !== "invalid_token") throw error;
    setTokenAside();
  }
}

async function followAddress() {
  const { hash } = location;
  const { screen, id, isNewVisit } = readAddress();
  const resumes = screen === "menu" && isNewVisit;
  const wanted = resumes ? state.kept.find(({ forFriend }) => !forFriend)?.id : id;
  const game = wanted ? await findGame(wanted) : null;
  if (location.hash !== hash) return; // The player has moved on, and another sync is due.
  if (game && (!resumes || canMove(state, game))) return openGame(game, { replace: true });
  go(screen === "game" ? "menu" : screen, null, { replace: true });
  if (screen === "game") warn("That game is not on this server. Check the link, or start another.");
}

export function openGame(game, options) {
  const shown = state.game?.id === game.id && state.game;
  if (shown && (movesIn(shown) !== movesIn(game) || shown.status !== game.status)) {
    update({ message: null, dialog: null }); // It was played on elsewhere.
  }
  go("game", game, options);
  if (!shown && isRanked(game)) chooseBoard({ level: game.difficulty });
}
