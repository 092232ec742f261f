// Holds the page's state, and keeps storage and the address in step with it.
// Actions change the state, and each change renders the whole page again.

import { isOver, localDay, moveCount } from "./selectors.js";
import {
  eraseFromSwagger,
  getItem,
  getJson,
  getTabJson,
  inMemory,
  setItem,
  setTabJson,
} from "./storage.js";

export const FIRST_ROWS = 10;
const MAX_STORED_GAMES = 30;

// These belong to one account, so they are reset when the token changes.
const ACCOUNT_DEFAULTS = {
  player: null,
  stats: null,
  dailyStats: null,
  statsAreStale: false, // A game has ended since they were loaded.
  tokenRejected: false, // The server does not know the token, so the page plays as a guest.
  daily: null,
  dailyResult: null, // What a finished daily game earned: {gameId, points, ownRow, total}.
  games: null,
  gameLimit: 5,
  board: null,
  standings: null,
  dialog: null,
  note: null, // A message beside a form: {place, text, ok, field}.
  banner: null, // Why an action failed: {text, token, outcome, recovery, canRetry, isProxyAuth}.
  loadError: null, // Why the last load failed. It is shown if there is no banner.
};

export const savedBoardChoice = getTabJson("board");

export let state = Object.freeze({
  ...ACCOUNT_DEFAULTS,
  ...readStorage(),
  difficulties: [],
  screen: null, // One of "menu", "custom", "friend" and "game".
  isDailyLink: false, // The menu was opened as `#daily`.
  game: null,
  gameReceivedAt: 0,
  message: null, // The result of the last move: {text, tone}.
  review: null,
  difficulty: "easy", // The side panels show this one.
  ranking: "skill", // Either "skill" or "score". Only "score" has a period.
  period: "all",
  span: "today", // The daily standings show this day or week.
  ...savedBoardChoice,
  boardLimit: FIRST_ROWS,
  standingsLimit: FIRST_ROWS,
  records: null,
  busy: false,
});

let render;

export function setRenderer(renderPage) {
  render = renderPage;
}

export function update(changes) {
  state = Object.freeze({ ...state, ...changes });
  render(state);
}

function readStorage() {
  const token = getItem("token");
  const replacement = getJson("replacement");
  return {
    token,
    tokenIsStored: !inMemory.has("token"),
    replacementKey: replacement?.token === token ? replacement.key : null,
    hasSignedOut: !!getItem("signedOut"),
    name: getItem("name"),
    signUpToken: getItem("spare"),
    signUpRandomName: getItem("spareName"),
    storedGames: readStoredGames(),
  };
}

// Version 1.0 kept a single game, under `game` and `commitment`.
function readStoredGames() {
  const storedGames = getJson("games") ?? [];
  const id = getItem("game");
  if (!id || storedGames.some((game) => game.id === id)) return storedGames;
  return [{ id, commitment: getItem("commitment") }, ...storedGames];
}

// All tabs share the storage, so another may have changed it.
export function reloadStorage() {
  const stored = readStorage();
  if (stored.token === state.token) return update(stored);
  // A sign-up or a replacement brings the same person a new token. What the banner says of their
  // last action then stays, or they would take that action for done.
  const isSamePerson = stored.token && (stored.token === state.signUpToken || state.replacementKey);
  const banner = isSamePerson && state.banner?.outcome ? state.banner : null;
  update({ ...ACCOUNT_DEFAULTS, ...stored, banner });
}

// Writes each value under its key. A null removes the key.
export function store(values) {
  for (const [key, value] of Object.entries(values)) setItem(key, value);
  reloadStorage();
}

// Stores who is playing. A null token signs out.
export function storeAccount(token, replacementKey = null) {
  if (!token && state.token) eraseFromSwagger(state.token);
  // Other tabs see these writes one at a time, so the order matters. A sign-out is recorded before
  // the token goes, or a tab would restore the spare copy. A new token is stored before the key goes.
  if (!token) setItem("signedOut", "yes");
  if (!isStoredToken(token)) setItem("name", null);
  setItem("token", token);
  if (token) setItem("signedOut", null);
  store({
    replacement: replacementKey && JSON.stringify({ token, key: replacementKey }),
    spareName: null, // An unfinished sign-up must not sign anyone in after a later sign-out.
    replacing: null, // Version 1.4 may have left an old token here.
  });
}

export const isStoredToken = (token) => token === getItem("token");

export function saveBoardChoice() {
  const { difficulty, ranking, period, span } = state;
  setTabJson("board", { difficulty, ranking, period, span });
}

// Puts a game first among this browser's games. `origin` is {forFriend}, {byLink} or nothing.
// A game that is already stored keeps its first commitment and origin.
export function storeGame({ id, commitment, player, day }, origin) {
  const storedGames = readStoredGames();
  const newEntry = { id, commitment, owned: !!player, day, ...origin };
  const entry = storedGames.find((game) => game.id === id) ?? newEntry;
  const others = storedGames.filter((game) => game.id !== id);
  const byImportance = [...others].sort((a, b) => importance(b) - importance(a));
  const kept = byImportance.slice(0, MAX_STORED_GAMES - 1);
  const games = [entry, ...others.filter((game) => kept.includes(game))];
  // The other three keys are left over from earlier versions.
  store({ games: JSON.stringify(games), game: null, commitment: null, skill: null });
}

// When the list is full, the least important game goes, and of those the oldest. Last to go are a
// friend's unfinished game and a guest's daily game for today, and before them a guest's unfinished
// games. A player's own games are not missed, because the server lists them.
const IMPORTANCE = { low: 0, medium: 1, high: 2 };

function importance({ id, owned, day, forFriend }) {
  if (owned) return IMPORTANCE.low;
  if (day === (state.daily?.day ?? localDay())) return IMPORTANCE.high;
  const loaded = state.games?.asGuest.find((game) => game.id === id);
  if (loaded && isOver(loaded)) return IMPORTANCE.low;
  if (forFriend) return IMPORTANCE.high;
  return loaded && moveCount(loaded) === 0 ? IMPORTANCE.low : IMPORTANCE.medium;
}

export function readAddress() {
  // The patterns ignore what follows, because a link pasted into a sentence picks up punctuation.
  const id = location.hash.match(/^#game=([a-z\d]*)/i)?.[1].toLowerCase();
  if (id !== undefined) return { screen: "game", id, wasOpen: history.state?.id === id };
  const screen = location.hash.toLowerCase().match(/^#(daily|custom|friend)/)?.[1];
  if (screen) return { screen };
  return { screen: "menu", isNewVisit: history.state === null && state.screen === null };
}

// Shows a screen, and puts it in the address. "daily" is the menu with today's game first.
export function navigate(place, game = null, { replace = false } = {}) {
  const url = location.pathname + hashOf(place, game);
  if (replace) history.replaceState({ id: game?.id }, "", url);
  else history.pushState({ id: game?.id }, "", url);
  const isDailyLink = place === "daily";
  const screen = isDailyLink ? "menu" : place;
  const isSameScreen = screen === state.screen && game?.id === state.game?.id;
  const cleared = isSameScreen ? {} : { message: null, review: null };
  update({ screen, isDailyLink, game, gameReceivedAt: performance.now(), ...cleared });
}

function hashOf(place, game) {
  if (place === "menu") return "";
  return place === "game" ? `#game=${game.id}` : `#${place}`;
}
