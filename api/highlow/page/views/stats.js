// One's own skill and results, at the difficulty that the leaderboard shows.

import { statsAt } from "../facts.js";
import { element, fill, reveal } from "./dom.js";
import { capitalize, number, percent, shift } from "./words.js";

export function drawStats(state) {
  const stats = statsAt(state, state.level);
  reveal({ stats });
  if (!stats) return;
  const { difficulty, skill, played, win_rate, average_score, best, distribution } = stats;
  fill({
    "stats-title": `Your skill on ${capitalize(difficulty)}`,
    skill: skill ?? "",
    "skill-change": lastChange(state, stats),
    played: number(played),
    "win-rate": win_rate === null ? "–" : percent(win_rate),
    average: average_score?.toFixed(1) ?? "–",
    best: best?.score ?? "–",
    chart: chart(distribution),
  });
}

// The change is noted in this browser, and holds only if nothing was played elsewhere since.
function lastChange({ skillChange: change, player }, { difficulty, skill, played }) {
  if (skill === null) return "Finish a game here to get one.";
  const isLast =
    change?.player === player.id &&
    change.difficulty === difficulty &&
    change.played === played &&
    change.to === skill;
  return isLast ? `of 100, ${shift(change)} after your last game` : "of 100";
}

function chart(distribution) {
  const most = Math.max(...distribution.map(({ games }) => games));
  return distribution.map(({ score, games }) => {
    const unit = element("span", { className: "spoken" }, games === 1 ? " win" : " wins");
    const bar = element("span", { className: "bar" }, number(games), unit);
    bar.style.setProperty("--width", games / most);
    return element("li", {}, element("span", {}, `Score ${score}`), bar);
  });
}
