// Starting a game and moving in it.

import { request } from "../api.js";
import { isOver } from "../selectors.js";
import { go, keepGame, state, update } from "../state.js";
import { blameForm } from "./errors.js";
import { loadPanels } from "./panels.js";
import { act, loadPlayer, openGame, refresh, sync } from "./sync.js";

// The game is not as it is shown: it was played on elsewhere, or removed.
const OUT_OF_DATE = ["game_over", "game_not_found", "no_hint_left"];

export function show(screen) {
  act(() => {
    go(screen);
    refresh();
  });
}

export function start(settings, { forFriend } = {}) {
  act(async () => {
    try {
      // With a token, only its maker could move in a friend's game.
      const token = forFriend ? null : undefined;
      const game = await request("POST", "games", { body: settings, token });
      keepGame(game, forFriend);
      openGame(game);
      refresh();
    } catch (error) {
      blameForm("setup", error);
    }
  });
}

export function playAgain() {
  const { difficulty, min, max, max_attempts } = state.game;
  start({ difficulty, min, max, max_attempts });
}

// The text goes as it was typed: the server judges it, and a refused guess is free.
export function guess(text, { onSend, onFailure }) {
  const move = moveOf("guesses", { guess: text }, (answer) => {
    const praise = answer.personal_best ? " That is your best!" : "";
    const record = answer.server_best ? " That is the server's record!" : praise;
    // The time and the attempts of a win are already on the screen.
    const text = answer.result === "correct" ? "Correct!" : answer.message;
    return { text: text + record, tone: answer.result };
  });
  act(async () => {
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
  const tell = ({ message }) => ({ text: message, tone: "hinted" });
  if (hints_left) act(moveOf("hints", { hint_number: hints.length + 1 }, tell));
}

export function giveUp() {
  act(moveOf("give-up", undefined, () => null));
}

// A move in the game that is shown now, whatever is shown by the time that it is sent.
function moveOf(route, body, tell) {
  const before = state.game;
  return async () => {
    keepGame(before);
    let answer;
    try {
      answer = await request("POST", `games/${before.id}/${route}`, { body });
    } catch (error) {
      if (OUT_OF_DATE.includes(error.code)) return sync();
      throw error;
    }
    const game = answer.game ?? answer;
    if (state.game?.id === game.id) {
      update({ game, receivedAt: performance.now(), message: tell(answer) });
    }
    if (!isOver(game)) return;
    loadPanels();
    await loadPlayer();
  };
}
