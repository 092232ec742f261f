// Holds the page's state, and keeps storage and the address in step with it.
// Actions change the state, and each change renders the whole page again.

import { isMine, isOver, localDay, moveCount } from "./selectors.js";
import { getItem, getJson, inMemory, setItem } from "./storage.js";

const MAX_STORED_GAMES = 30;

// These belong to one account, so they are reset when the token changes.
const ACCOUNT_DEFAULTS = {
  player: null,
  stats: null,
  dailyStats: null,
  tokenRejected: false, // The server does not know the token, so the page plays as a guest.
  daily: null,
  games: null,
  gameLimit: 5,
  board: null,
  dialog: null,
  note: null, // This is shown beside a form: {place, text, ok, field}.
  banner: null, // This reports a failure: {text, canRetry, isProxyAuth}.
  fate: null, // This says what came of a failed action. It outlasts the banner's own text.
};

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
  rowLimit: 10,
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
  // The history entry holds the game that was open, which midnight leaves until it is over.
  if (/^#daily/i.test(location.hash)) return { screen: "daily", id: history.state?.id };
  const screen = ["custom", "friend"].find((name) => location.hash === `#${name}`) ?? "menu";
  return { screen, isNewVisit: history.state === null && state.screen === null };
}

export function navigate(screen, game = null, { replace = false } = {}) {
  const isDaily = game?.day && isMine(state, game) && (game.day === localDay() || !isOver(game));
  const hash = { menu: "", game: isDaily ? "#daily" : `#game=${game?.id}` }[screen] ?? `#${screen}`;
  history[replace ? "replaceState" : "pushState"]({ id: game?.id }, "", location.pathname + hash);
  const isSame = screen === state.screen && game?.id === state.game?.id;
  const fresh = isSame ? {} : { message: null, review: null, note: null };
  update({ screen, game, receivedAt: performance.now(), ...fresh });
}
