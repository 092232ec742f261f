// Renders a finished game's review, and the proof that its number never changed.

import { byId, element, hasChanged, setContent, setVisible } from "./dom.js";
import { capitalize, number, percent, RESULTS, withCommas } from "./format.js";
import { band, pin } from "./line.js";

const PROOFS = {
  unchanged: { text: "Checked in your browser: the number never changed.", tone: "best" },
  matching: { text: "Checked in your browser: the number matches its commitment.", tone: "best" },
  unchecked: { text: "Checking that the number never changed needs HTTPS.", tone: "slow" },
  broken: { text: "The number does not match the commitment!", tone: "mistake" },
};

export function renderReview({ game, review }) {
  const shown = game && review?.game_id === game.id ? review : null;
  setVisible({ review: shown });
  // It is drawn only once, so that the proof's details stay as the player left them.
  if (!hasChanged("review", shown) || !shown) return;
  const { text: proof, tone } = PROOFS[review.proof];
  setContent({
    accuracy: review.moves.length
      ? `${percent(review.accuracy)} of the guesses were the best possible.`
      : "There was no guess to review.",
    moves: review.moves.map((move) => renderMove(game, move)),
    secret: game.secret,
    nonce: game.nonce,
    commitment: game.commitment,
    proof,
  });
  byId("proof").className = tone;
  byId("proof-details").open = tone !== "best";
}

function renderMove(game, move) {
  const label = `Guess ${move.attempt}: ${number(move.guess)} was ${RESULTS[move.result]}`;
  const title = element("strong", {}, label);
  const grade = element("span", { className: `grade ${move.grade}` }, capitalize(move.grade));
  const line = element(
    "div",
    { className: "line", ariaHidden: "true" },
    band(game, move.remaining_before, "possible"),
    band(game, move.best_guesses, "ideal"),
    pin(game, move.guess),
  );
  const note = element("p", { className: "quiet" }, withCommas(move.message));
  return element("li", {}, element("div", { className: "row" }, title, grade), line, note);
}
