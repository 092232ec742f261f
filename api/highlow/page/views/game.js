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
import { count, duration, kindOf, number, percent, RESULTS, range, withCommas } from "./format.js";
import { renderLine } from "./line.js";

const START_IN_THE_MIDDLE =
  "Start at the exact middle: no other first guess keeps the win sure or earns a green square.";
// The server does not record whether a custom game's number was chosen or drawn.
const PERHAPS_CHOSEN = "Whoever made this game may have chosen its number.";
const SQUARES_KEY = "🟩 is a best guess, and ❌ is any other, even one that wins.";
const LONG_RANGE_CHARACTERS = 14;

export function renderGame(state) {
  const { game, message } = state;
  setVisible({ game });
  if (hasChanged("game", game?.id)) byId("guess").value = "";
  if (!game) return;
  const isPlaying = canMove(state);
  const limit = game.max_attempts ? ` of ${number(game.max_attempts)}` : "";
  const share = textToShare(state);
  setContent({
    difficulty: kindOf(game),
    attempts: number(game.attempts_used) + limit,
    ...(isOver(game) ? ending(game) : outlook(game)),
    lowest: number(game.min),
    highest: number(game.max),
    message: withCommas(message?.text ?? openingAdvice(state)),
    "skill-after": skillAfter(state),
    "guess-label": guessLabel(game),
    hint: game.remaining.count === 1 ? "No hint needed" : `Hint (${game.hints_left} left)`,
    again: isMine(state, game) && isRanked(game) ? "Play again" : "Play a new number",
    squares: game.day && share ? SQUARES_KEY : "",
    ownership: isForFriend(state, game) ? describeFriendsGame(game) : describeOwner(state),
    history: history(game),
    "share-copy": share,
  });
  setVisible({
    controls: isPlaying,
    next: !isPlaying,
    share,
    hint: !game.day,
    again: !game.day && !isForFriend(state, game),
    // The clock of a game that is passed on by a link began before its player came.
    clock: game.player || (!cameByLink(state) && !isForFriend(state, game)),
  });
  byId("game").classList.toggle("playing", isPlaying);
  byId("game").classList.toggle("long-numbers", range(game).length > LONG_RANGE_CHARACTERS);
  byId("guess-label").classList.toggle("two-lines", hasCommas(game));
  byId("message").className = message?.tone ?? "";
  // A phone's numeric keypad may have no minus sign.
  byId("guess").inputMode = game.min < 0 ? "text" : "numeric";
  // A `disabled` button leaves the tab order, so the same keys would reach another button.
  byId("hint").ariaDisabled = game.hints_left === 0;
  renderLine(game);
  renderTimer(state);
}

const hasCommas = (game) => range(game).includes(",");

// A phone's keyboard pushes the headline out of sight, so the label has the remaining numbers too.
function guessLabel(game) {
  const { remaining } = game;
  if (remaining.count === 1) return `Your guess: it must be ${remaining.min}`;
  const howToType = hasCommas(game) ? ", without commas" : "";
  return `Your guess, from ${describeRemaining(remaining)}${howToType}`;
}

function cameByLink(state) {
  const stored = storedGame(state, state.game);
  return !state.game.player && (!stored || stored.byLink);
}

function openingAdvice(state) {
  const { game } = state;
  if (!canMove(state) || game.attempts_used) return "";
  if (game.day) return START_IN_THE_MIDDLE;
  return cameByLink(state) && !isRanked(game) ? PERHAPS_CHOSEN : "";
}

function skillAfter(state) {
  const { game, statsAreStale } = state;
  if (!isOver(game) || !countsForSkill(state, game) || statsAreStale) return "";
  const skill = statsAt(state, game.difficulty)?.skill;
  return Number.isInteger(skill) ? `Your skill is ${skill} of 100.` : "";
}

function textToShare(state) {
  const { game, review } = state;
  const link = (hash) => new URL(hash, location).href;
  if (isForFriend(state, game) && !isOver(game)) return link(`#game=${game.id}`);
  const hasResult = review?.game_id === game.id && review.share && isMine(state, game);
  return hasResult ? `${review.share}\n${link("#daily")}` : "";
}

function outlook({ remaining, win_chance, attempts_left }) {
  // The server rounds to four digits, so a chance just below 1 arrives as 1.
  const canBeLost = attempts_left !== null && remaining.count >= 2 ** attempts_left;
  const chance = win_chance === 1 && canBeLost ? "over 99.99%" : percent(win_chance);
  return {
    headline: describeRemaining(remaining),
    outlook: `${count(remaining.count, "number")} left. Chance with perfect play: ${chance}.`,
  };
}

function describeRemaining(remaining) {
  if (remaining.count === 1) return `It must be ${number(remaining.min)}`;
  if (remaining.step === 1) return range(remaining);
  return `${range(remaining)}, ${remaining.min % 2 ? "odd" : "even"}`;
}

function ending({ status, day, score, secret, attempts_used, hints }) {
  const withHints = hints.length ? ` and ${count(hints.length, "hint")}` : "";
  const won = day ? "Won" : `Score ${score}`; // A daily game is ranked by its points instead.
  const outcomes = { won, lost: "Out of attempts", gave_up: "Given up" };
  return {
    headline: `${status === "won" ? "Found it:" : "The number was"} ${number(secret)}`,
    outlook: `${outcomes[status]}, after ${count(attempts_used, "attempt")}${withHints}.`,
  };
}

function describeFriendsGame(game) {
  return `You set this for a friend.${isOver(game) ? "" : " Come back to see how they did."}`;
}

// Says whose game it is, and what it does not count for.
function describeOwner(state) {
  const { game } = state;
  if (!game.player && storedGame(state, game)?.owned) return "Its player has been removed.";
  if (isMine(state, game)) {
    if (!game.day && !isRanked(game)) return "A custom game is not ranked.";
    if (game.player) return "";
    const ranking = game.day ? "a streak or the standings" : "the leaderboard";
    return `Started as a guest, so it does not count for ${ranking}.`;
  }
  if (!game.player) {
    if (isOver(game)) return "This is a guest's game, played elsewhere.";
    return "This game came by a link, and anyone who has the link can play it. It is a guest's.";
  }
  const rule = isOver(game) ? "" : " Only they can play it, when signed in.";
  return ["This is ", playerName(game.player.name), `'s game.${rule}`];
}

// Lists the guesses and hints in order. The sort is stable, so a hint follows its attempt's guess.
function history({ guesses, hints }) {
  const guessEntries = guesses.map(({ attempt, guess, result }) => ({
    attempt,
    className: result,
    text: `${number(guess)} ${RESULTS[result]}`,
  }));
  const hintEntries = hints.map(({ after_attempt, message }) => ({
    attempt: after_attempt,
    className: "hinted",
    text: withCommas(message),
  }));
  return [...guessEntries, ...hintEntries]
    .sort((a, b) => a.attempt - b.attempt)
    .map(({ className, text }) => element("li", { className }, text));
}

// The timer counts on from the server's figure, because the device's clock may be wrong.
export function renderTimer({ game, gameReceivedAt }) {
  if (!game) return;
  const secondsSince = isOver(game) ? 0 : (performance.now() - gameReceivedAt) / 1000;
  setContent({ timer: duration(game.elapsed_seconds + secondsSince) });
}
