// Renders the open game.

import {
  canMove,
  countsForSkill,
  isForFriend,
  isMine,
  isOver,
  isRanked,
  statsAt,
  storedGame,
} from "../selectors.js";
import { byId, element, hasChanged, playerName, setContent, setVisible } from "./dom.js";
import * as format from "./format.js";
import { renderLine } from "./line.js";

const { count, number, range } = format;
const THE_MIDDLE = "Only the exact middle keeps the win sure and earns a green square.";
const MARKS = "🟩 is a best guess, and ❌ is any other, even one that wins.";

export function renderGame(state) {
  const { game, message } = state;
  setVisible({ game });
  if (hasChanged("game", game?.id)) byId("guess").value = "";
  if (!game) return;
  const limit = game.max_attempts ? ` of ${number(game.max_attempts)}` : "";
  const isLarge = Math.max(-game.min, game.max) > 9999;
  const hasCounted = isOver(game) && countsForSkill(state, game) && !state.statsAreBehind;
  const stats = hasCounted && statsAt(state, game.difficulty);
  const share = textToShare(state);
  const advice = game.day && canMove(state) && !game.attempts_used ? THE_MIDDLE : "";
  setContent({
    difficulty: format.kindOf(game),
    attempts: number(game.attempts_used) + limit,
    ...(isOver(game) ? ending(game) : outlook(game)),
    lowest: number(game.min),
    highest: number(game.max),
    message: format.withCommas(message?.text ?? advice),
    "skill-after": Number.isInteger(stats?.skill) ? `Your skill is ${stats.skill} of 100.` : "",
    "guess-label": `Your guess, from ${range(game)}${isLarge ? ", without commas" : ""}`,
    hint: `Hint (${game.hints_left} left)`,
    again: isMine(state, game) && isRanked(game) ? "Play again" : "Play a new number",
    squares: game.day && share ? MARKS : "",
    ownership: ownership(state, game),
    history: history(game),
    "share-copy": share,
  });
  setVisible({ controls: canMove(state), next: !canMove(state), share });
  setVisible({ hint: !game.day, again: !game.day && !isForFriend(state, game) });
  setVisible({ clock: game.player || wasStartedHere(state, game) });
  byId("game").classList.toggle("playing", canMove(state));
  byId("game").classList.toggle("long-numbers", range(game).length > 14);
  byId("message").className = message?.tone ?? "";
  // A phone's numeric keypad may have no minus sign.
  byId("guess").inputMode = game.min < 0 ? "text" : "numeric";
  // A `disabled` button leaves the tab order, so the same keys would reach another button.
  byId("hint").ariaDisabled = game.hints_left === 0;
  renderLine(game);
  renderTimer(state);
}

// The clock of a game that is passed on by a link began before its player came.
function wasStartedHere(state, game) {
  const stored = storedGame(state, game);
  return stored && !stored.byLink && !stored.forFriend;
}

function textToShare(state) {
  const { game, review } = state;
  const link = (hash) => new URL(hash, location).href;
  if (isForFriend(state, game) && !isOver(game)) return link(`#game=${game.id}`);
  const hasResult = review?.game_id === game.id && review.share && isMine(state, game);
  return hasResult ? `${review.share}\n${link("#daily")}` : "";
}

function outlook({ remaining, win_chance, attempts_left }) {
  const parity = remaining.step === 1 ? "" : remaining.min % 2 ? ", odd" : ", even";
  // The server rounds to four digits, so a chance just below 1 arrives as 1.
  const fallsShort = attempts_left !== null && remaining.count >= 2 ** attempts_left;
  const chance = win_chance === 1 && fallsShort ? "over 99.99%" : format.percent(win_chance);
  const isKnown = remaining.count === 1;
  return {
    headline: isKnown ? `It must be ${number(remaining.min)}` : range(remaining) + parity,
    outlook: `${count(remaining.count, "number")} left. Chance with perfect play: ${chance}.`,
  };
}

function ending({ status, score, secret, attempts_used, hints }) {
  const help = hints.length ? ` and ${count(hints.length, "hint")}` : "";
  const outcomes = { won: `Score ${score}`, lost: "Out of attempts", gave_up: "Given up" };
  return {
    headline: `${status === "won" ? "Found it:" : "The number was"} ${number(secret)}`,
    outlook: `${outcomes[status]}, after ${count(attempts_used, "attempt")}${help}.`,
  };
}

// Says whose game it is, and what it counts for.
function ownership(state, game) {
  if (isForFriend(state, game)) {
    return `You set this for a friend.${isOver(game) ? "" : " Come back to see how they did."}`;
  }
  if (!game.player && storedGame(state, game)?.owned) return "Its player has been removed.";
  if (isMine(state, game)) {
    if (game.day)
      return game.player ? "" : "Started as a guest, so it does not count for a streak.";
    if (!isRanked(game)) return "A custom game is not ranked.";
    return game.player ? "" : "Started as a guest, so it does not count for the leaderboard.";
  }
  if (!game.player) {
    if (isOver(game)) return "This is a guest's game, played elsewhere.";
    return "This game came by a link, and anyone who has the link can play it. It is a guest's.";
  }
  const rule = isOver(game) ? "" : " Only they can play it, when signed in.";
  return ["This is ", playerName(game.player.name), `'s game.${rule}`];
}

function history({ guesses, hints }) {
  const label = ({ guess, result }) => `${number(guess)} ${format.RESULTS[result]}`;
  return [
    ...guesses.map((each) => [each.attempt, each.result, label(each)]),
    ...hints.map((each) => [each.after_attempt, "hinted", format.withCommas(each.message)]),
  ]
    .sort((a, b) => a[0] - b[0])
    .map(([, className, text]) => element("li", { className }, text));
}

// The timer counts on from the server's figure, because the device's clock may be wrong.
export function renderTimer({ game, receivedAt }) {
  if (!game) return;
  const since = isOver(game) ? 0 : (performance.now() - receivedAt) / 1000;
  setContent({ timer: format.duration(game.elapsed_seconds + since) });
}
