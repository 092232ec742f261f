// Starts games and makes moves.

import { findDaily, request } from "../api.js";
import { hasMoved, isOver } from "../selectors.js";
import { navigate, state, storeGame, update } from "../state.js";
import { showFormError } from "./errors.js";
import { openGame, refresh, runAction, sync } from "./sync.js";

// These codes mean that the game was played or removed elsewhere since it was shown.
const OUT_OF_DATE = ["game_over", "game_not_found", "no_hint_left"];

export function show(screen) {
  runAction(() => {
    navigate(screen);
    refresh();
  });
}

export function start(settings, { forFriend } = {}) {
  runAction(async () => {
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
  });
}

export function playDaily() {
  runAction(async () => {
    const daily = await findDaily();
    const game = daily.game ?? (await request("POST", "daily", { body: { day: daily.day } }));
    if (!isOver(game)) storeGame(game);
    update({ daily: { ...state.daily, ...daily, game } });
    openGame(game);
    refresh();
  });
}

export function playAgain() {
  const { difficulty, min, max, max_attempts } = state.game;
  start({ difficulty, min, max, max_attempts });
}

// The text is sent as it was typed, since the server validates it and an invalid guess is free.
export function guess(text, { onSend, onFailure }) {
  runMove(async (game) => {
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
  });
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
  runMove((game) => sendMove(game, "hints", { body, toMessage }));
}

export function giveUp() {
  runMove((game) => sendMove(game, "give-up"));
}

// Ties a move to the game that is shown now, since another may be open when the queue sends it.
function runMove(move) {
  const { game } = state;
  const isDone = () => state.game?.id === game.id && hasMoved(game, state.game);
  runAction(() => move(game), { isDone });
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
