// Bringing the state up to date with storage, the address and the server.

import { findGame, request } from "../api.js";
import { canMove, isRanked, movesIn } from "../facts.js";
import { adoptStorage, go, isStoredToken, readAddress, state, store, update } from "../state.js";
import { chooseBoard, loadPanels } from "./panels.js";
import { setTokenAside, warn } from "./trouble.js";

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
