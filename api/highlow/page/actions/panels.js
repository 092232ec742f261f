// Loads the panels around the game, outside the queue, so that a move never waits for them.

import { findDaily, findGame, request, requestList } from "../api.js";
import {
  CALENDAR_DAYS,
  isForFriend,
  isOver,
  moveCount,
  openStreak,
  storedGame,
} from "../selectors.js";
import { state, update } from "../state.js";
import { showError } from "./errors.js";

// Makes a function that loads one field of the state. Only its latest call may set the field.
function createLoader(field, fetchValue) {
  let latest = 0;
  return async () => {
    const [call, token] = [++latest, state.token];
    const isCurrent = () => call === latest && token === state.token;
    try {
      const value = await fetchValue(state);
      if (isCurrent()) update({ [field]: value });
    } catch (error) {
      if (!isCurrent()) return;
      const isRejected = error.code === "invalid_token";
      if (isRejected || !state.banner) showError(error);
      if (isRejected) loadPanels(); // This time they are a guest's.
    }
  };
}

const loadBoard = createLoader("board", ({ difficulty, ranking, period, rowLimit }) =>
  ranking === "skill"
    ? requestList(`leaderboards/${difficulty}/skill`, {}, rowLimit)
    : requestList(`leaderboards/${difficulty}`, { period }, rowLimit),
);

const loadDaily = createLoader("daily", async ({ player }) => {
  const daily = await findDaily();
  if (!player) return daily;
  const withGames = async (limit) => {
    const { items, hasMore } = await requestList("players/me/games", { daily: true }, limit);
    return { ...daily, games: items, hasMore };
  };
  // After a flight west, a player can have games for two days that are yet to come.
  const recent = await withGames(CALENDAR_DAYS + 2);
  return recent.hasMore && openStreak(recent).overdue ? withGames(Infinity) : recent;
});

const loadRecords = createLoader("records", () => request("GET", "best-scores"));

const loadReview = createLoader("review", async ({ game, review }) => {
  if (!game || !isOver(game)) return null;
  if (review?.game_id === game.id) return review;
  const graded = await request("GET", `games/${game.id}/review`);
  return { ...graded, proof: await checkCommitment(state, game) };
});

async function checkCommitment(state, game) {
  if (!crypto.subtle) return "unchecked";
  // Only a commitment seen before the end proves anything, so the stored one comes first.
  const early = storedGame(state, game)?.commitment;
  const bytes = new TextEncoder().encode(`${game.secret}:${game.nonce}`);
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  const hex = Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
  if (hex !== (early ?? game.commitment)) return "broken";
  return early ? "unchanged" : "matching";
}

// The server lists a player's games. Those played as a guest are known only to this browser.
const loadGames = createLoader("games", async ({ player, storedGames, games, gameLimit }) => {
  const list = (path, query, filter) =>
    player ? requestList(path, query, gameLimit, filter) : { items: [] };
  const reread = ({ id }) =>
    games?.asGuest.find((it) => it.id === id && isOver(it)) ?? findGame(id);
  const [unfinished, finished, ...found] = await Promise.all([
    list("players/me/games", { status: "in_progress", limit: 100 }, moveCount),
    list("games", { player_id: player?.id }),
    ...storedGames.filter(({ owned }) => !owned).map(reread),
  ]);
  const asGuest = found.filter((game) => game && !game.player);
  const isListed = (game) => !isOver(game) && (moveCount(game) || isForFriend(state, game));
  const over = [...finished.items, ...asGuest.filter(isOver)];
  over.sort((a, b) => new Date(b.finished_at) - new Date(a.finished_at));
  return {
    asGuest,
    unfinished: [...unfinished.items, ...asGuest.filter(isListed)],
    finished: over.slice(0, gameLimit),
    hasMore: unfinished.hasMore || finished.hasMore || over.length > gameLimit,
  };
});

export let panelsLoaded;

export function loadPanels() {
  if (state.banner?.canRetry) update({ banner: null }); // Another failure brings it back.
  const loaders = [loadReview, loadDaily, loadBoard, loadGames, loadRecords];
  panelsLoaded = Promise.all(loaders.map((load) => load()));
}

// The old rows are cleared at once, so that they are never shown under the new labels.
export function chooseBoard(choice) {
  if (Object.entries(choice).every(([key, value]) => state[key] === value)) return;
  update({ ...choice, board: null, rowLimit: 10 });
  loadPanels();
}

export function showMore(limit) {
  update(limit);
  loadPanels();
}
