// The number line. Each number of a game owns an equal slice of it.

import { element } from "./dom.js";

const share = (game, number) => (number - game.min) / (game.max - game.min + 1);

export function stretch(node, game, range) {
  node.style.setProperty("--from", share(game, range.min));
  node.style.setProperty("--width", share(game, range.max + 1) - share(game, range.min));
  return node;
}

export function band(game, range, kind) {
  return stretch(element("span", { className: `band ${kind}` }), game, range);
}

export function pin(game, number, kind = "") {
  const node = element("span", { className: `pin ${kind}` });
  node.style.setProperty("--from", share(game, number + 0.5));
  return node;
}
