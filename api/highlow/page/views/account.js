// Who is playing, and what they can do about it.

import { canMove, statsAt } from "../selectors.js";
import { byId, changed, element, fill, reveal } from "./dom.js";
import { capitalize, count, number, percent } from "./format.js";

export function drawAccount({ token, refused, player, name }) {
  const isGuest = !token || refused;
  fill({ who: isGuest ? "a guest" : (player?.name ?? name ?? "…") });
  reveal({
    // A new name would overwrite a token that is only set aside.
    "sign-up": !token,
    "sign-in": isGuest,
    refused,
    account: token,
    rename: player,
    replace: player,
    remove: player,
  });
  if (changed("name", player?.name)) byId("new-name").value = player?.name ?? "";
  if (changed("has a token", !!token)) {
    byId("name").value = "";
    byId("account").open = false;
  }
}

// Results are shown at the difficulty of the leaderboard.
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
