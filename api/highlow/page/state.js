// The one owner of the page's state, and of its copies in storage and in the address.
// Actions change it, and after each change the whole page is drawn from it.

import { recall, recallJson, remember, unstored } from "./storage.js";

const MOST_GAMES_KEPT = 30;

// All that belongs to one account, and so goes when the token changes.
const NOBODY = {
  player: null,
  stats: null,
  refused: false, // The server does not know the token. It is kept, since that may pass.
  games: null,
  gamesWanted: 5,
  board: null,
  dialog: null,
  note: null, // What a form was answered: {place, text, ok, field}.
  trouble: null, // {text, canRetry, halts}
};

export let state = Object.freeze({
  ...NOBODY,
  ...readStorage(),
  levels: [],
  screen: null, // "menu", "custom", "friend" or "game"
  game: null,
  receivedAt: 0,
  message: null, // What the last move was answered: {text, tone}.
  review: null,
  level: "easy",
  ranking: "skill", // Or "score", which has a period.
  period: "all",
  rowsWanted: 10,
  records: null,
  busy: false,
});

let draw;

export function drawWith(drawPage) {
  draw = drawPage;
}

export function update(changes) {
  state = Object.freeze({ ...state, ...changes });
  draw(state);
}

// Storage, which all tabs share.

function readStorage() {
  return {
    token: recall("token"),
    tokenIsStored: !unstored.has("token"),
    name: recall("name"),
    spareToken: recall("spare"),
    kept: readKeptGames(),
  };
}

// Version 1.0 kept a single game, under `game` and `commitment`.
function readKeptGames() {
  const kept = recallJson("games") ?? [];
  const id = recall("game");
  if (!id || kept.some((each) => each.id === id)) return kept;
  return [{ id, commitment: recall("commitment") }, ...kept];
}

export function adoptStorage() {
  const stored = readStorage();
  update(stored.token === state.token ? stored : { ...NOBODY, ...stored });
}

export function store(values) {
  for (const [key, value] of Object.entries(values)) remember(key, value);
  adoptStorage();
}

export const isStoredToken = (token) => token === recall("token");

// Notes a game as played here, with the first commitment that was seen for it.
export function keepGame({ id, commitment, player }, forFriend) {
  const kept = readKeptGames();
  const entry = kept.find((each) => each.id === id) ?? {
    id,
    commitment,
    owned: !!player,
    forFriend,
  };
  const games = [entry, ...kept.filter((each) => each.id !== id)].slice(0, MOST_GAMES_KEPT);
  // The other three keys are left over from earlier versions.
  store({ games: JSON.stringify(games), game: null, commitment: null, skill: null });
}

// The address, which names the screen.

export function readAddress() {
  // A link pasted into a sentence picks up its punctuation.
  const id = location.hash.match(/^#game=([a-z\d]*)/i)?.[1].toLowerCase();
  if (id !== undefined) return { screen: "game", id };
  const screen = ["custom", "friend"].find((name) => location.hash === `#${name}`) ?? "menu";
  return { screen, isNewVisit: history.state === null && state.screen === null };
}

export function go(screen, game = null, { replace = false } = {}) {
  const hash = { menu: "", game: `#game=${game?.id}` }[screen] ?? `#${screen}`;
  history[replace ? "replaceState" : "pushState"](screen, "", location.pathname + hash);
  const isSame = screen === state.screen && game?.id === state.game?.id;
  const fresh = isSame ? {} : { message: null, review: null, note: null };
  update({ screen, game, receivedAt: performance.now(), ...fresh });
}
