// Loads the panels around the game, outside the queue, so that a move never waits for them.

import { findDaily, findGame, isInvalidToken, request, requestList } from "../api.js";
import { toHex } from "../hex.js";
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
import { FIRST_ROWS, saveBoardChoice, savedBoardChoice, state, update } from "../state.js";
import { NO_FIGURES, showLoadError } from "./errors.js";

const SPANS = {
  today: { period: "day", daysAgo: 0 },
  yesterday: { period: "day", daysAgo: 1 },
  thisWeek: { period: "week", daysAgo: 0 },
  lastWeek: { period: "week", daysAgo: 7 },
};

// A load remembers this number when it starts, and its response is dropped if the number has
// changed since. So adding one cancels every load that is on its way.
let generation = 0;

// Makes a function that loads one field of the state, and returns the error if that fails. The
// field is then emptied, so that no old figure is shown as current.
function createLoader(field, fetchValue) {
  return async (...extras) => {
    const startedIn = generation;
    const { token } = state;
    const setField = (value) => {
      if (startedIn === generation && token === state.token) update({ [field]: value });
    };
    try {
      setField(await fetchValue(state, ...extras));
    } catch (error) {
      setField(null);
      return error;
    }
  };
}

const loadBoard = createLoader("board", ({ difficulty, ranking, period, boardLimit }) =>
  ranking === "skill"
    ? requestList(`leaderboards/${difficulty}/skill`, {}, boardLimit)
    : requestList(`leaderboards/${difficulty}`, { period }, boardLimit),
);

const loadStandings = createLoader("standings", ({ daily, span, standingsLimit }) => {
  if (!showsStandings(state)) return null;
  const { period, daysAgo } = SPANS[span];
  const day = daysBefore(daily?.day ?? localDay(), daysAgo);
  return requestList("leaderboards/daily", { period, day }, standingsLimit);
});

const loadDailyResult = createLoader("dailyResult", async () => {
  const game = finishedDaily(state);
  if (!game) return null;
  const [{ points }, standings] = await Promise.all([
    request("GET", `games/${game.id}/review`),
    // A guest's game is on no board, even if its player has signed up since.
    game.player && request("GET", `leaderboards/daily?day=${game.day}&limit=1`),
  ]);
  return { gameId: game.id, points, ownRow: standings?.me, total: standings?.total };
});

const loadDaily = createLoader("daily", async () => {
  const daily = await findDaily();
  if (!state.player) return daily;
  // After a flight west, a player can have games for two days that are yet to come.
  const recent = await requestList("players/me/games", { daily: true }, CALENDAR_DAYS + 2);
  return { ...daily, recentGames: recent.items, hasOlderGames: recent.hasMore };
});

const loadRecords = createLoader("records", () => request("GET", "best-scores"));

// A daily game's review waits for its result, so that the two are drawn in one step.
const loadReview = createLoader("review", async ({ game, review }, resultLoaded) => {
  if (!game || !isOver(game)) return null;
  if (review?.game_id === game.id) return review;
  const loaded = await request("GET", `games/${game.id}/review`);
  if (game.day) await resultLoaded;
  return { ...loaded, proof: await checkCommitment(game) };
});

async function checkCommitment(game) {
  if (!crypto.subtle) return "unchecked";
  // Only a commitment that was seen before the game ended proves that the number never changed.
  const firstSeen = storedGame(state, game)?.commitment;
  const bytes = new TextEncoder().encode(`${game.secret}:${game.nonce}`);
  const digest = toHex(new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)));
  if (digest !== (firstSeen ?? game.commitment)) return "broken";
  return firstSeen ? "unchanged" : "matching";
}

// The server lists a player's games. Those played as a guest are known only to this browser.
const loadGames = createLoader("games", async ({ player, gameLimit }) => {
  const listOwn = (path, query, filter) =>
    player ? requestList(path, query, gameLimit, filter) : { items: [] };
  const hasMoves = (game) => moveCount(game) > 0;
  const [ownUnfinished, ownFinished, asGuest] = await Promise.all([
    listOwn("players/me/games", { status: "in_progress", limit: 100 }, hasMoves),
    listOwn("games", { player_id: player?.id }),
    findGuestGames(state),
  ]);
  const canResume = (game) => !isOver(game) && (hasMoves(game) || isForFriend(state, game));
  const finished = [...ownFinished.items, ...asGuest.filter(isOver)];
  finished.sort((a, b) => new Date(b.finished_at) - new Date(a.finished_at));
  return {
    asGuest,
    unfinished: [...ownUnfinished.items, ...asGuest.filter(canResume)],
    finished: finished.slice(0, gameLimit),
    hasMore: ownUnfinished.hasMore || ownFinished.hasMore || finished.length > gameLimit,
  };
});

async function findGuestGames({ storedGames, games }) {
  // A finished game cannot change, so it is not loaded again.
  const finished = games?.asGuest.filter(isOver) ?? [];
  const find = ({ id }) => finished.find((game) => game.id === id) ?? findGame(id);
  const found = await Promise.all(storedGames.filter(({ owned }) => !owned).map(find));
  return found.filter((game) => game && !game.player);
}

// This promise resolves when the latest `loadPanels` has ended.
export let panelsLoaded;

export async function loadPanels() {
  const startedIn = ++generation;
  // Two panels wait for the day, which the server chooses if the device's date is wrong.
  const dailyLoaded = loadDaily();
  const afterDaily = (load) => dailyLoaded.then(() => startedIn === generation && load());
  const resultLoaded = afterDaily(loadDailyResult);
  panelsLoaded = Promise.all([
    dailyLoaded,
    afterDaily(loadStandings),
    resultLoaded,
    loadReview(resultLoaded),
    loadBoard(),
    loadGames(),
    loadRecords(),
  ]);
  const error = (await panelsLoaded).find(Boolean);
  if (startedIn !== generation) return { isTokenRejected: false };
  if (!error) update({ loadError: null });
  else if (isInvalidToken(error)) return { isTokenRejected: true };
  else showLoadError(error);
  return { isTokenRejected: false };
}

// Call this after a failed sync. It also cancels older loads, whose success would hide the error.
export function dropFigures() {
  generation++;
  update(NO_FIGURES);
}

// The old rows are cleared at once, so that they are never shown under the new labels.
export function chooseBoard(choice) {
  if (Object.entries(choice).every(([key, value]) => state[key] === value)) return;
  generation++;
  const cleared = choice.span
    ? { standings: null, standingsLimit: FIRST_ROWS }
    : { board: null, boardLimit: FIRST_ROWS };
  update({ ...choice, ...cleared });
  saveBoardChoice();
}

// The side panels follow what is played, except on a reload, which keeps the board that was shown.
export function suggestDifficulty(difficulty) {
  const isReload = state.screen === null && savedBoardChoice;
  if (!isReload) chooseBoard({ difficulty });
}
