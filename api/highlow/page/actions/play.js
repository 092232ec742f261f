// Starts games and makes moves.

import { findDaily, findGame, request } from "../api.js";
import { isOver } from "../selectors.js";
import { navigate, state, storeGame, update } from "../state.js";
import { showFormError } from "./errors.js";
import { recoverSignUp } from "./signup.js";
import { openGame, refresh, runAction, sync } from "./sync.js";

// These codes mean that the game was played or removed elsewhere since it was shown.
const OUT_OF_DATE = ["game_over", "game_not_found", "no_hint_left"];
const START_ANOTHER = "You can start another game: one with no move counts for nothing.";
const CLOCK_MAY_RUN = "If today's game has started, its clock is running, and Try again opens it.";

export function show(screen) {
  runAction(() => {
    navigate(screen);
    refresh();
  });
}

// A guest's game never joins an account, so a sign-up with an unknown outcome is settled first.
async function settleSignUp() {
  if (await recoverSignUp()) await sync();
}

export function start(settings, { forFriend } = {}) {
  const send = async () => {
    await settleSignUp();
    try {
      // A friend's game is started as a guest's, or only its maker could move in it.
      const options = forFriend ? { body: settings, token: null } : { body: settings };
      const game = await request("POST", "games", options);
      storeGame(game, { forFriend });
      openGame(game);
      refresh();
    } catch (error) {
      showFormError("setup", error);
    }
  };
  // Only the response says which game is the new one, so without it the page cannot find out.
  runAction(send, { advice: START_ANOTHER });
}

export function playDaily() {
  let daily, game;
  const onDone = () => {
    if (!isOver(game)) storeGame(game);
    update({ daily: { ...state.daily, ...daily, game } });
    openGame(game);
    refresh();
  };
  const isDone = async () => {
    const { items } = await request("GET", "players/me/games?daily=true");
    game = items.find(({ day }) => day === daily.day);
    return !!game;
  };
  const recovery = { advice: START_ANOTHER };
  const send = async () => {
    await settleSignUp();
    daily = await findDaily();
    // A guest can start any number of daily games, and the server cannot list them.
    const isGuest = daily.streak === null;
    if (!isGuest) Object.assign(recovery, { isDone, onDone, advice: CLOCK_MAY_RUN });
    game = daily.game ?? (await request("POST", "daily", { body: { day: daily.day } }));
    onDone();
  };
  runAction(send, recovery);
}

export function playAgain() {
  const { difficulty, min, max, max_attempts } = state.game;
  start({ difficulty, min, max, max_attempts });
}

// The text is sent as it was typed, since the server validates it and an invalid guess is free.
export function guess(text, { onSend, onFailure }) {
  const send = async (game) => {
    onSend();
    try {
      await sendMove(game, "guesses", { body: { guess: text }, toMessage: describeGuess });
    } catch (error) {
      onFailure();
      if (!error.field) throw error;
      // The server's message for a guess that is out of range already says that it was free.
      const cost = error.code === "guess_out_of_range" ? "" : " This one cost nothing.";
      update({ message: { text: error.message + cost, tone: "hinted" } });
    }
  };
  const isDoneIn = ({ guesses }, before) => {
    if (/^[+-]?\d+$/.test(text.trim())) return guesses.some(({ guess }) => guess === Number(text));
    // Only the server can read other spellings, so a new guess may or may not be this one.
    return guesses.length === before.guesses.length ? false : undefined;
  };
  runMove(send, isDoneIn, onSend);
}

function describeGuess({ message, result, server_best, personal_best }) {
  if (server_best) return { text: `${message} That is the server's record!`, tone: result };
  if (personal_best) return { text: `${message} That is your best!`, tone: result };
  return { text: message, tone: result };
}

export function takeHint() {
  if (!state.game.hints_left) return;
  const body = { hint_number: state.game.hints.length + 1 };
  const toMessage = ({ message }) => ({ text: message, tone: "hinted" });
  const send = (game) => sendMove(game, "hints", { body, toMessage });
  runMove(send, ({ hints }) => hints.length >= body.hint_number);
}

export function giveUp() {
  const send = (game) => sendMove(game, "give-up");
  runMove(send, ({ status }) => status === "gave_up");
}

// Ties a move to the game that is shown now, since another may be open when the queue sends it.
// `isDoneIn` is an `isDone` that is given the game as it is now, and as it was before the move.
function runMove(send, isDoneIn, onDone) {
  const { game } = state;
  const isDone = async () => {
    const latest = await findGame(game.id);
    return latest ? isDoneIn(latest, game) : undefined;
  };
  runAction(() => send(game), { isDone, onDone });
}

async function sendMove(gameBefore, route, { body, toMessage = () => null } = {}) {
  // A guest's game that is not stored yet was started elsewhere, and so came by a link.
  storeGame(gameBefore, { byLink: !gameBefore.player });
  let result;
  try {
    result = await request("POST", `games/${gameBefore.id}/${route}`, { body });
  } catch (error) {
    if (OUT_OF_DATE.includes(error.code)) return sync();
    throw error;
  }
  const game = result.game ?? result; // Giving up returns the game by itself.
  if (isOver(game)) update({ statsAreStale: true });
  if (state.game?.id === game.id) {
    update({ game, gameReceivedAt: performance.now(), message: toMessage(result) });
  }
  if (isOver(game)) await sync();
}
