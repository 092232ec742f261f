// Renders number lines, on which each number of a game has an equal width.

import { byId, element, setContent } from "./dom.js";
import { number, range } from "./format.js";

const share = (game, value) => (value - game.min) / (game.max - game.min + 1);

function stretch(node, game, { min, max }) {
  node.style.setProperty("--from", share(game, min));
  node.style.setProperty("--width", share(game, max + 1) - share(game, min));
  return node;
}

export function band(game, numbers, kind) {
  return stretch(element("span", { className: `band ${kind}` }), game, numbers);
}

export function pin(game, value, kind = "") {
  const node = element("span", { className: `pin ${kind}` });
  node.style.setProperty("--from", share(game, value + 0.5));
  return node;
}

export function renderLine(game) {
  const marks = game.guesses.map(({ guess, result }) => [guess, result]);
  if (game.secret !== null) marks.push([game.secret, "correct"]);
  const pins = marks.map(([guess, kind]) => pin(game, guess, kind));
  if (pins.length) pins.at(-1).dataset.label = number(marks.at(-1)[0]);
  setContent({ pins });
  // The band is moved, not replaced, so that it can be seen to shrink.
  stretch(byId("possible"), game, game.remaining);
  byId("line").ariaLabel = `Of ${range(game)}, ${range(game.remaining)} remain.`;
}
