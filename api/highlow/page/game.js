// Drawing the menu and a game, from the server's answers alone.

import { byId, capitalize, count, element, percent, write } from "./dom.js";
import { band, pin, stretch } from "./line.js";

export const RESULTS = { too_high: "too high", too_low: "too low", correct: "correct" };

let ticking;

export function drawMenu(levels, start) {
  const items = levels.map((level) => {
    const odds = `${level.min} to ${level.max}. Perfect play wins ${percent(level.win_chance)}.`;
    const button = element(
      "button",
      { type: "button", onclick: () => start({ difficulty: level.difficulty }) },
      element("strong", {}, capitalize(level.difficulty)),
      element("span", {}, level.max_attempts ? count(level.max_attempts, "attempt") : "No limit"),
      element("span", { className: "quiet" }, odds),
    );
    return element("li", {}, button);
  });
  byId("levels").replaceChildren(...items);
}

export function say(text, tone = "") {
  Object.assign(byId("message"), { textContent: text, className: tone });
}

export function drawGame(game, canMove) {
  const limit = game.max_attempts ? ` of ${game.max_attempts}` : "";
  write({
    level: capitalize(game.difficulty),
    attempts: `${game.attempts_used}${limit}`,
    lowest: game.min,
    highest: game.max,
    "guess-label": `Your guess, from ${game.min} to ${game.max}`,
    hint: `Hint (${game.hints_left} left)`,
    ...(game.status === "in_progress" ? outlook(game) : ending(game)),
  });
  // A phone's numeric keypad may have no minus sign.
  const inputMode = game.min < 0 ? "text" : "numeric";
  Object.assign(byId("guess"), { min: game.min, max: game.max, inputMode });
  byId("hint").disabled = game.hints_left === 0;
  byId("controls").hidden = !canMove;
  byId("next").hidden = canMove;
  drawLine(game);
  drawHistory(game);
  runTimer(game);
}

function outlook({ remaining, win_chance }) {
  const parity = remaining.step === 1 ? "" : remaining.min % 2 ? ", odd" : ", even";
  const span = `${remaining.min} to ${remaining.max}${parity}`;
  return {
    headline: remaining.count === 1 ? `It must be ${remaining.min}` : span,
    outlook: `${count(remaining.count, "number")} left. Chance with perfect play: ${percent(win_chance)}.`,
  };
}

function ending(game) {
  const effort = `${count(game.attempts_used, "attempt")} and ${count(game.hints.length, "hint")}`;
  const outcomes = { won: `Score ${game.score}`, lost: "Out of attempts", gave_up: "Given up" };
  return {
    headline: game.status === "won" ? `Found it: ${game.secret}` : `The number was ${game.secret}`,
    outlook: `${outcomes[game.status]}, after ${effort}.`,
  };
}

function drawLine(game) {
  const line = byId("line");
  const marks = game.guesses.map(({ guess, result }) => [guess, result]);
  if (game.secret !== null) marks.push([game.secret, "correct"]);
  const pins = marks.map(([number, kind]) => pin(game, number, kind));
  if (pins.length) pins.at(-1).dataset.label = marks.at(-1)[0];
  // The band is moved, not replaced, so that it can be seen to shrink.
  if (!line.firstChild) line.append(band(game, game.remaining, "possible"));
  stretch(line.firstChild, game, game.remaining);
  for (const old of line.querySelectorAll(".pin")) old.remove();
  line.append(...pins);
  const { min, max } = game.remaining;
  line.setAttribute("aria-label", `Of ${game.min} to ${game.max}, ${min} to ${max} remain.`);
}

function drawHistory({ guesses, hints }) {
  const entries = [
    ...guesses.map((each) => [each.attempt, each.result, `${each.guess} ${RESULTS[each.result]}`]),
    ...hints.map((each) => [each.after_attempt, "hinted", each.message]),
  ].sort((a, b) => a[0] - b[0]);
  byId("history").replaceChildren(
    ...entries.map(([, className, text]) => element("li", { className }, text)),
  );
}

// Counts on from the server's figure, so the device's own clock may be wrong.
function runTimer(game) {
  const received = performance.now();
  const tick = () => {
    const seconds = Math.floor(game.elapsed_seconds + (performance.now() - received) / 1000);
    write({ timer: `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}` });
  };
  clearInterval(ticking);
  tick();
  if (game.status === "in_progress") ticking = setInterval(tick, 250);
}
