// One's own skill and results, at the difficulty that the leaderboard shows.

import { canMove, statsAt } from "../facts.js";
import { element, fill, reveal } from "./dom.js";
import { capitalize, count, number, percent } from "./words.js";

export function drawStats(state) {
  const stats = statsAt(state, state.level);
  reveal({ stats });
  if (!stats) return;
  const { difficulty, skill, played, unfinished, win_rate, average_score, best } = stats;
  fill({
    "stats-title": `Your skill on ${capitalize(difficulty)}`,
    skill: skill ?? "",
    "skill-scale": skill === null ? "Finish a game here to get one." : "of 100",
    "unfinished-count": count(unfinished ?? 0, "unfinished game"),
    played: number(played),
    "win-rate": win_rate === null ? "–" : percent(win_rate),
    average: average_score?.toFixed(1) ?? "–",
    best: best?.score ?? "–",
    chart: chart(stats.distribution),
  });
  reveal({ unfinished: unfinished && skill !== 100 && !canMove(state) });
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
