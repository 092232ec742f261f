// Holds the page's state, and keeps storage and the address in step with it.
// Actions change the state, and each change renders the whole page again.

import { isOver, localDay, moveCount } from "./selectors.js";
import { getItem, getJson, getTabJson, inMemory, setItem, setTabJson } from "./storage.js";

const MAX_STORED_GAMES = 30;

// These belong to one account, so they are reset when the token changes.
const ACCOUNT_DEFAULTS = {
  player: null,
  stats: null,
  dailyStats: null,
  statsAreBehind: false, // A game has ended since they were loaded.
  tokenRejected: false, // The server does not know the token, so the page plays as a guest.
  daily: null,
  games: null,
  gameLimit: 5,
  board: null,
  standings: null,
  place: null, // This is the board of the player's finished daily game.
  dialog: null,
  note: null, // This is shown beside a form: {place, text, ok, field}.
  banner: null, // This says why an action failed: {text, fate, canRetry, isProxyAuth}.
  loadError: null, // This says the same of the last load, and is shown if there is no banner.
};

export const savedBoardChoice = getTabJson("board");

export let state = Object.freeze({
  ...ACCOUNT_DEFAULTS,
  ...readStorage(),
  difficulties: [],
  screen: null, // It is "menu", "custom", "friend" or "game".
  game: null,
  receivedAt: 0,
  message: null, // This answers the last move: {text, tone}.
  review: null,
  difficulty: "easy", // The side panels show this one.
  ranking: "skill", // The other is "score", which has a period.
  period: "all",
  span: "today", // The daily standings show this day or week.
  ...savedBoardChoice,
  rowLimit: 10,
  standingsLimit: 10,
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

// All tabs share the storage, so another may have changed it.
function readStorage() {
  return {
    token: getItem("token"),
    tokenIsStored: !inMemory.has("token"),
    name: getItem("name"),
    pendingToken: getItem("spare"),
    replacing: getJson("replacing"),
    storedGames: readStoredGames(),
  };
}

// Version 1.0 kept a single game, under `game` and `commitment`.
function readStoredGames() {
  const storedGames = getJson("games") ?? [];
  const id = getItem("game");
  if (!id || storedGames.some((each) => each.id === id)) return storedGames;
  return [{ id, commitment: getItem("commitment") }, ...storedGames];
}

export function reloadStorage() {
  const stored = readStorage();
  update(stored.token === state.token ? stored : { ...ACCOUNT_DEFAULTS, ...stored });
}

export function store(values) {
  for (const [key, value] of Object.entries(values)) setItem(key, value);
  reloadStorage();
}

export function saveBoardChoice() {
  const { difficulty, ranking, period, span } = state;
  setTabJson("board", { difficulty, ranking, period, span });
}

export const isStoredToken = (token) => token === getItem("token");

// Puts a game first among this browser's games. One that is there keeps its first commitment, and
// its `origin`, which is {forFriend}, {byLink} or nothing.
export function storeGame({ id, commitment, player, day }, origin) {
  const before = readStoredGames();
  const fresh = { id, commitment, owned: !!player, day, ...origin };
  const others = before.filter((it) => it.id !== id);
  const kept = [...others].sort((a, b) => need(b) - need(a)).slice(0, MAX_STORED_GAMES - 1);
  const entry = before.find((it) => it.id === id) ?? fresh;
  const games = [entry, ...others.filter((it) => kept.includes(it))];
  // The other three keys are left over from earlier versions.
  store({ games: JSON.stringify(games), game: null, commitment: null, skill: null });
}

// Ranks how much a stored game would be missed. The server lists a player's own.
function need({ id, owned, day, forFriend }) {
  if (owned) return 0;
  if (day === (state.daily?.day ?? localDay())) return 2;
  const game = state.games?.asGuest.find((it) => it.id === id);
  if (game && isOver(game)) return 0;
  return forFriend ? 2 : Number(!game || moveCount(game) > 0);
}

export function readAddress() {
  // A link pasted into a sentence picks up its punctuation.
  const id = location.hash.match(/^#game=([a-z\d]*)/i)?.[1].toLowerCase();
  if (id !== undefined) return { screen: "game", id, wasOpen: history.state?.id === id };
  const screen = location.hash.toLowerCase().match(/^#(daily|custom|friend)/)?.[1];
  if (screen) return { screen };
  return { screen: "menu", isNewVisit: history.state === null && state.screen === null };
}

// An address means one thing. `#daily` is today's card, which leads the menu.
export function navigate(place, game = null, { replace = false } = {}) {
  const hash = { menu: "", game: `#game=${game?.id}` }[place] ?? `#${place}`;
  history[replace ? "replaceState" : "pushState"]({ id: game?.id }, "", location.pathname + hash);
  const screen = place === "daily" ? "menu" : place;
  const isSame = screen === state.screen && game?.id === state.game?.id;
  const fresh = isSame ? {} : { message: null, review: null };
  update({ screen, game, receivedAt: performance.now(), ...fresh });
}
