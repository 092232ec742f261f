// Loads the panels around the game, outside the queue, so that a move never waits for them.

import { findDaily, findGame, request, requestList } from "../api.js";
import {
  CALENDAR_DAYS,
  daysBefore,
  finishedDaily,
  isForFriend,
  isOver,
  localDay,
  moveCount,
  showsStandings,
  storedGame,
} from "../selectors.js";
import { saveBoardChoice, savedBoardChoice, state, update } from "../state.js";
import { NO_FIGURES, showLoadError } from "./errors.js";

const STANDINGS = {
  today: { period: "day", daysAgo: 0 },
  yesterday: { period: "day", daysAgo: 1 },
  thisWeek: { period: "week", daysAgo: 0 },
  lastWeek: { period: "week", daysAgo: 7 },
};

// It rises whenever the answers that are on their way become out of date, so that they are dropped.
let round = 0;

// Makes a function that loads one field of the state. It empties the field if that fails, so that
// no old figure is shown as current, and returns the error.
function createLoader(field, fetchValue) {
  return async () => {
    const [began, token] = [round, state.token];
    const set = (value) => began === round && token === state.token && update({ [field]: value });
    try {
      set(await fetchValue(state));
    } catch (error) {
      set(null);
      return error;
    }
  };
}

const loadBoard = createLoader("board", ({ difficulty, ranking, period, rowLimit }) =>
  ranking === "skill"
    ? requestList(`leaderboards/${difficulty}/skill`, {}, rowLimit)
    : requestList(`leaderboards/${difficulty}`, { period }, rowLimit),
);

const loadStandings = createLoader("standings", ({ daily, span, standingsLimit }) => {
  if (!showsStandings(state)) return null;
  const { period, daysAgo } = STANDINGS[span];
  const day = daysBefore(daily?.day ?? localDay(), daysAgo);
  return requestList("leaderboards/daily", { period, day }, standingsLimit);
});

const loadPlace = createLoader("place", () => {
  const game = finishedDaily(state);
  return game ? request("GET", `leaderboards/daily?day=${game.day}&limit=1`) : null;
});

const loadDaily = createLoader("daily", async () => {
  const daily = await findDaily();
  if (!state.player) return daily;
  // After a flight west, a player can have games for two days that are yet to come.
  const recent = await requestList("players/me/games", { daily: true }, CALENDAR_DAYS + 2);
  return { ...daily, games: recent.items, hasMore: recent.hasMore };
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

// Resolves to whether the server has refused the token meanwhile.
export function loadPanels() {
  const began = ++round;
  const start = (...loaders) => began === round && Promise.all(loaders.map((load) => load()));
  // The standings wait for the day, which the server chooses if the device's date is wrong.
  const daily = loadDaily().then(async (error) => [error, await start(loadStandings, loadPlace)]);
  panelsLoaded = Promise.all([daily, start(loadReview, loadBoard, loadGames, loadRecords)]);
  return panelsLoaded.then((results) => {
    const error = results.flat(2).find(Boolean);
    if (began !== round) return false;
    if (error?.code === "invalid_token") return true;
    if (error) showLoadError(error);
    else update({ loadError: null });
  });
}

// After a failed sync, no old figure is shown as current, and no older load takes the error away.
export function dropFigures() {
  round++;
  update(NO_FIGURES);
}

// The old rows are cleared at once, so that they are never shown under the new labels.
export function chooseBoard(choice) {
  if (Object.entries(choice).every(([key, value]) => state[key] === value)) return;
  round++;
  const cleared = choice.span
    ? { standings: null, standingsLimit: 10 }
    : { board: null, rowLimit: 10 };
  update({ ...choice, ...cleared });
  saveBoardChoice();
}

// The side panels follow what is played, except on a reload, which keeps the board that was shown.
export function suggestDifficulty(difficulty) {
  if (state.screen !== null || !savedBoardChoice) chooseBoard({ difficulty });
}
