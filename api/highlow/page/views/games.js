// Renders the player's games: the unfinished ones to resume, and the recent ones to review.

import { canMove, isForFriend, isOver, isRanked } from "../selectors.js";
import { element, setContent, setVisible } from "./dom.js";
import { count, dateTime, kindOf, range } from "./format.js";

export function renderGames(state) {
  const { games, screen } = state;
  const isPlaying = canMove(state);
  const unfinished = games?.unfinished.filter(({ id }) => id !== state.game?.id) ?? [];
  const finished = games?.finished ?? [];
  const listed = isPlaying ? unfinished : [...unfinished, ...finished];
  setVisible({
    games: listed.length && (screen === "menu" || screen === "game"),
    "more-games": games?.hasMore && !isPlaying,
  });
  setContent({ "game-list": listed.map((game) => renderEntry(game, isForFriend(state, game))) });
}

function renderEntry(game, forFriend) {
  const isCustom = !isRanked(game) && !game.day;
  const customKind = `${forFriend ? "Set for a friend" : "Custom"}, ${range(game)}`;
  const kind = isCustom ? customKind : kindOf(game);
  const attempts = count(game.attempts_used, "attempt");
  const outcome = {
    in_progress: `unfinished after ${attempts}`,
    // A daily game is ranked by its points, so its score would mislead.
    won: game.day ? `won in ${attempts}` : `won with a score of ${game.score}`,
    lost: "lost",
    gave_up: "given up",
  }[game.status];
  const asGuest = !isCustom && !game.player ? ", as a guest" : "";
  const when = dateTime(game.finished_at ?? game.created_at) + asGuest;
  const verbIfUnfinished = forFriend ? "Watch" : "Resume";
  const verb = isOver(game) ? "Review" : verbIfUnfinished;
  const link = element(
    "a",
    { href: `#game=${game.id}` },
    element("span", {}, element("strong", {}, kind), `, ${outcome}`),
    element("span", { className: "verb" }, verb),
    element("span", { className: "quiet" }, when),
  );
  return element("li", {}, link);
}
