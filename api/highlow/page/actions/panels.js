// Loading what stands round the game. A move never waits for it.

import { findGame, request, requestList } from "../api.js";
import { isForFriend, isOver, keptOf, movesIn } from "../selectors.js";
import { state, update } from "../state.js";
import { explain } from "./errors.js";

// A loader of one field of the state, which drops an answer to a question that is out of date.
function loaderOf(field, fetchValue) {
  let latest = 0;
  return async () => {
    const [turn, token] = [++latest, state.token];
    const isCurrent = () => turn === latest && token === state.token;
    try {
      const value = await fetchValue(state);
      if (isCurrent()) update({ [field]: value });
    } catch (error) {
      if (isCurrent() && !state.trouble) explain(error);
    }
  };
}

const loadBoard = loaderOf("board", ({ level, ranking, period, rowsWanted }) =>
  ranking === "skill"
    ? requestList(`leaderboards/${level}/skill`, {}, rowsWanted)
    : requestList(`leaderboards/${level}`, { period }, rowsWanted),
);

const loadRecords = loaderOf("records", async () => (await request("GET", "best-scores")).items);

const loadReview = loaderOf("review", async ({ game, review }) => {
  if (!game || !isOver(game)) return null;
  if (review?.game_id === game.id) return review;
  const graded = await request("GET", `games/${game.id}/review`);
  return { ...graded, proof: await checkCommitment(state, game) };
});

async function checkCommitment(state, game) {
  if (!crypto.subtle) return "unchecked";
  // Only a commitment seen before the end proves anything, so prefer the one kept from then.
  const early = keptOf(state, game)?.commitment;
  const bytes = new TextEncoder().encode(`${game.secret}:${game.nonce}`);
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  const hex = Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
  if (hex !== (early ?? game.commitment)) return "broken";
  return early ? "unchanged" : "matching";
}

// The server lists a player's games. Those played as a guest are known only to this browser.
const loadGames = loaderOf("games", async ({ player, kept, games, gamesWanted }) => {
  const list = (path, query, test) =>
    player ? requestList(path, query, gamesWanted, test) : { items: [] };
  const reread = ({ id }) =>
    games?.asGuest.find((it) => it.id === id && isOver(it)) ?? findGame(id);
  const [unfinished, finished, ...found] = await Promise.all([
    list("players/me/games", { status: "in_progress", limit: 100 }, movesIn),
    list("games", { player_id: player?.id }),
    ...kept.filter(({ owned }) => !owned).map(reread),
  ]);
  const asGuest = found.filter((game) => game && !game.player);
  const isListed = (game) => !isOver(game) && (movesIn(game) || isForFriend(state, game));
  const over = [...finished.items, ...asGuest.filter(isOver)];
  over.sort((a, b) => new Date(b.finished_at) - new Date(a.finished_at));
  return {
    asGuest,
    unfinished: [...unfinished.items, ...asGuest.filter(isListed)],
    finished: over.slice(0, gamesWanted),
    hasMore: unfinished.hasMore || finished.hasMore || over.length > gamesWanted,
  };
});

export function loadPanels() {
  if (state.trouble?.canRetry) update({ trouble: null }); // Another failure brings it back.
  for (const load of [loadReview, loadBoard, loadGames, loadRecords]) load();
}

// The old rows go at once, so that they never stand under the new labels.
export function chooseBoard(choice) {
  if (Object.entries(choice).every(([key, value]) => state[key] === value)) return;
  update({ ...choice, board: null, rowsWanted: 10 });
  loadPanels();
}

export function showMore(wanted) {
  update(wanted);
  loadPanels();
}
