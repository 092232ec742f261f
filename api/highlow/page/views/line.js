// Renders number lines, on which each number of a game has an equal width.

import { byId, element, setContent } from "./dom.js";
import { number, range } from "./format.js";

// Gives how far along the line a number begins, from 0 to 1.
const position = (game, value) => (value - game.min) / (game.max - game.min + 1);

function stretch(node, game, { min, max }) {
  node.style.setProperty("--from", position(game, min));
  node.style.setProperty("--width", position(game, max + 1) - position(game, min));
  return node;
}

export function band(game, numbers, kind) {
  return stretch(element("span", { className: `band ${kind}` }), game, numbers);
}

export function pin(game, value, kind = "") {
  const node = element("span", { className: `pin ${kind}` });
  node.style.setProperty("--from", position(game, value + 0.5));
  return node;
}

export function renderLine(game) {
  const marks = [...game.guesses];
  if (game.secret !== null) marks.push({ guess: game.secret, result: "correct" });
  const pins = marks.map(({ guess, result }) => pin(game, guess, result));
  if (pins.length) pins.at(-1).dataset.label = number(marks.at(-1).guess);
  setContent({ pins });
  // The band is moved, not replaced, so that it can be seen to shrink.
  stretch(byId("possible"), game, game.remaining);
  byId("line").ariaLabel = `Of ${range(game)}, ${range(game.remaining)} remain.`;
}
