// The number line. Each number of a game owns an equal slice of it.

import { byId, element, fill } from "./dom.js";
import { number, span } from "./format.js";

const share = (game, value) => (value - game.min) / (game.max - game.min + 1);

function stretch(node, game, range) {
  node.style.setProperty("--from", share(game, range.min));
  node.style.setProperty("--width", share(game, range.max + 1) - share(game, range.min));
  return node;
}

export function band(game, range, kind) {
  return stretch(element("span", { className: `band ${kind}` }), game, range);
}

export function pin(game, value, kind = "") {
  const node = element("span", { className: `pin ${kind}` });
  node.style.setProperty("--from", share(game, value + 0.5));
  return node;
}

export function drawLine(game) {
  const marks = game.guesses.map(({ guess, result }) => [guess, result]);
  if (game.secret !== null) marks.push([game.secret, "correct"]);
  const pins = marks.map(([guess, kind]) => pin(game, guess, kind));
  if (pins.length) pins.at(-1).dataset.label = number(marks.at(-1)[0]);
  fill({ pins });
  // The band is moved, not replaced, so that it can be seen to shrink.
  stretch(byId("possible"), game, game.remaining);
  byId("line").ariaLabel = `Of ${span(game)}, ${span(game.remaining)} remain.`;
}
