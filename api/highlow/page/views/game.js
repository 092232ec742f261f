// A game, from the server's last answer about it.

import {
  canMove,
  countsForSkill,
  isForFriend,
  isMine,
  isOver,
  isRanked,
  statsAt,
} from "../selectors.js";
import { byId, changed, element, fill, nameOf, reveal } from "./dom.js";
import * as words from "./format.js";
import { drawLine } from "./line.js";

const { count, number, span } = words;

export function drawGame(state) {
  const { game, message } = state;
  reveal({ game });
  if (changed("game", game?.id)) byId("guess").value = "";
  if (!game) return;
  const limit = game.max_attempts ? ` of ${number(game.max_attempts)}` : "";
  const isLarge = Math.max(-game.min, game.max) > 999;
  const stats = isOver(game) && countsForSkill(state, game) && statsAt(state, game.difficulty);
  const isInvitation = isForFriend(state, game) && !isOver(game);
  fill({
    level: words.capitalize(game.difficulty),
    attempts: number(game.attempts_used) + limit,
    ...(isOver(game) ? ending(game) : outlook(game)),
    lowest: number(game.min),
    highest: number(game.max),
    message: words.grouped(message?.text ?? ""),
    "skill-after": stats ? `Your skill is ${stats.skill ?? 0} of 100.` : "",
    "guess-label": `Your guess, from ${span(game)}${isLarge ? ", without commas" : ""}`,
    hint: `Hint (${game.hints_left} left)`,
    again: isMine(state, game) && isRanked(game) ? "Play again" : "Play a new number",
    standing: standing(state, game),
    history: history(game),
    "share-copy": new URL(`#game=${game.id}`, location).href,
  });
  reveal({ controls: canMove(state), next: !canMove(state), share: isInvitation });
  byId("game").classList.toggle("playing", canMove(state));
  byId("message").className = message?.tone ?? "";
  // A phone's numeric keypad may have no minus sign.
  byId("guess").inputMode = game.min < 0 ? "text" : "numeric";
  // A button that is truly disabled would leave its place in the tab order to Give up.
  byId("hint").ariaDisabled = game.hints_left === 0;
  drawLine(game);
  drawTimer(state);
}

function outlook({ remaining, win_chance, attempts_left }) {
  const parity = remaining.step === 1 ? "" : remaining.min % 2 ? ", odd" : ", even";
  // The server rounds to four digits, which makes 1 of a chance that falls just short.
  const fallsShort = attempts_left !== null && remaining.count >= 2 ** attempts_left;
  const chance = win_chance === 1 && fallsShort ? "over 99.99%" : words.percent(win_chance);
  const isKnown = remaining.count === 1;
  return {
    headline: isKnown ? `It must be ${number(remaining.min)}` : span(remaining) + parity,
    outlook: `${count(remaining.count, "number")} left. Chance with perfect play: ${chance}.`,
  };
}

function ending({ status, score, secret, attempts_used, hints }) {
  const effort = `${count(attempts_used, "attempt")} and ${count(hints.length, "hint")}`;
  const outcomes = { won: `Score ${score}`, lost: "Out of attempts", gave_up: "Given up" };
  return {
    headline: `${status === "won" ? "Found it:" : "The number was"} ${number(secret)}`,
    outlook: `${outcomes[status]}, after ${effort}.`,
  };
}

// Whose game it is, and what it counts for.
function standing(state, game) {
  if (isForFriend(state, game))
    return "You set this number for a friend. Come back to see how they did.";
  if (isMine(state, game)) {
    if (!isRanked(game)) return "A custom game is not ranked.";
    return game.player ? "" : "Started as a guest, so it does not count for the leaderboard.";
  }
  if (!game.player) {
    if (isOver(game)) return "This is a guest's game, played elsewhere.";
    return "This game came by a link, and anyone who has the link can play it. It is not ranked.";
  }
  const rule = isOver(game) ? "" : " Only they can play it, when signed in.";
  return ["This is ", nameOf(game.player.name), `'s game.${rule}`];
}

function history({ guesses, hints }) {
  const told = ({ guess, result }) => `${number(guess)} ${words.RESULTS[result]}`;
  return [
    ...guesses.map((each) => [each.attempt, each.result, told(each)]),
    ...hints.map((each) => [each.after_attempt, "hinted", words.grouped(each.message)]),
  ]
    .sort((a, b) => a[0] - b[0])
    .map(([, className, text]) => element("li", { className }, text));
}

// Counts on from the server's figure, so the device's own clock may be wrong.
export function drawTimer({ game, receivedAt }) {
  if (!game) return;
  const since = isOver(game) ? 0 : (performance.now() - receivedAt) / 1000;
  fill({ timer: words.duration(game.elapsed_seconds + since) });
}
