// After a game: each guess on its own number line, and the proof that the number never changed.

import { recall, request } from "./api.js";
import { byId, capitalize, element, percent, write } from "./dom.js";
import { RESULTS } from "./game.js";
import { band, pin } from "./line.js";

export async function showReview(game) {
  const { moves, accuracy } = await request("GET", `games/${game.id}/review`);
  const [proof, tone] = await checkCommitment(game);
  write({
    accuracy: moves.length
      ? `${percent(accuracy)} of the guesses were the best possible.`
      : "There was no guess to review.",
    secret: game.secret,
    nonce: game.nonce,
    commitment: game.commitment,
    proof,
  });
  byId("proof").className = tone;
  byId("proof-details").open = tone !== "best";
  byId("moves").replaceChildren(...moves.map((move) => drawMove(game, move)));
  byId("review").hidden = false;
}

function drawMove(game, move) {
  const title = element(
    "strong",
    {},
    `Guess ${move.attempt}: ${move.guess} was ${RESULTS[move.result]}`,
  );
  const grade = element("span", { className: `grade ${move.grade}` }, capitalize(move.grade));
  const line = element(
    "div",
    { className: "line", ariaHidden: "true" },
    band(game, move.remaining_before, "possible"),
    band(game, move.best_guesses, "ideal"),
    pin(game, move.guess),
  );
  const note = element("p", { className: "quiet" }, move.message);
  return element("li", {}, element("div", { className: "row" }, title, grade), line, note);
}

async function checkCommitment(game) {
  if (!crypto.subtle) return ["Checking that the number never changed needs HTTPS.", "slow"];
  // Only a commitment seen before the end proves anything, so prefer the one kept from then.
  const kept = recall("game") === game.id && recall("commitment");
  const bytes = new TextEncoder().encode(`${game.secret}:${game.nonce}`);
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  const hex = Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
  if (hex !== (kept || game.commitment))
    return ["The number does not match the commitment!", "mistake"];
  return [
    `Checked in your browser: the number ${kept ? "never changed" : "matches its commitment"}.`,
    "best",
  ];
}
