// Starts games and makes moves.

import { findDaily, request } from "../api.js";
import { isOver } from "../selectors.js";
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
      // With a token, only its maker could move in a friend's game.
      const token = forFriend ? null : undefined;
      const game = await request("POST", "games", { body: settings, token });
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

// The text is sent as it was typed, since the server validates it and a refused guess is free.
export function guess(text, { onSend, onFailure }) {
  const move = prepareMove("guesses", { guess: text }, (answer) => {
    const praise = answer.personal_best ? " That is your best!" : "";
    const record = answer.server_best ? " That is the server's record!" : praise;
    return { text: answer.message + record, tone: answer.result };
  });
  runAction(async () => {
    onSend();
    try {
      await move();
    } catch (error) {
      onFailure();
      if (!error.field) throw error;
      const free = error.code === "guess_out_of_range" ? "" : " This one cost nothing.";
      update({ message: { text: error.message + free, tone: "hinted" } });
    }
  });
}

export function takeHint() {
  const { hints, hints_left } = state.game;
  const toMessage = ({ message }) => ({ text: message, tone: "hinted" });
  if (hints_left) runAction(prepareMove("hints", { hint_number: hints.length + 1 }, toMessage));
}

export function giveUp() {
  runAction(prepareMove("give-up", undefined, () => null));
}

// Ties a move to the game that is shown now, since another may be open when the queue sends it.
function prepareMove(route, body, toMessage) {
  const before = state.game;
  return async () => {
    storeGame(before, { byLink: !before.player });
    let answer;
    try {
      answer = await request("POST", `games/${before.id}/${route}`, { body });
    } catch (error) {
      if (OUT_OF_DATE.includes(error.code)) return sync();
      throw error;
    }
    const game = answer.game ?? answer;
    if (isOver(game)) update({ statsAreBehind: true });
    if (state.game?.id === game.id) {
      update({ game, receivedAt: performance.now(), message: toMessage(answer) });
    }
    if (isOver(game)) await sync();
  };
}
