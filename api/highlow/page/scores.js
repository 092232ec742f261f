// The leaderboard, the server's records and one's own statistics.

import { request } from "./api.js";
import { byId, capitalize, count, element, percent, write } from "./dom.js";

export async function showScores(me) {
  const level = byId("board-level").value;
  const [board, records, stats] = await Promise.all([
    request("GET", `leaderboards/${level}?period=${byId("period").value}&limit=10`),
    request("GET", "best-scores"),
    me && request("GET", "players/me/stats"),
  ]);
  drawBoard(board);
  byId("records").replaceChildren(
    ...records.items.map(({ difficulty, best }) => row(capitalize(difficulty), best)),
  );
  byId("stats").hidden = !stats;
  if (stats) drawStats(stats.items.find(({ difficulty }) => difficulty === level));
}

function row(label, score) {
  const holder = score ? (score.player?.name ?? "A guest") : "Nobody yet";
  const link = score && element("a", { href: `#game=${score.game_id}` }, score.score);
  link?.setAttribute("aria-label", `${score.score}: open this game`);
  const cells = [
    label,
    element("bdi", { className: score?.player ? "" : "quiet" }, holder),
    link ?? "",
  ];
  return element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
}

function drawBoard({ items, me, total }) {
  const isMine = (item) => item.game_id === me?.game_id;
  const shown = me && !items.some(isMine) ? [...items, me] : items;
  byId("board").replaceChildren(
    ...shown.map((item) =>
      Object.assign(row(item.rank, item), { className: isMine(item) ? "me" : "" }),
    ),
  );
  byId("board-table").hidden = total === 0;
  const size = total ? `${count(total, "player")}.` : "No named player has won here yet.";
  write({ "board-note": me ? `Your rank is ${me.rank} of ${size}` : size });
}

function drawStats({ difficulty, played, win_rate, average_score, best, distribution }) {
  write({
    "stats-title": `Your games on ${capitalize(difficulty)}`,
    played,
    "win-rate": win_rate === null ? "–" : percent(win_rate),
    average: average_score?.toFixed(1) ?? "–",
    best: best?.score ?? "–",
  });
  const most = Math.max(...distribution.map(({ games }) => games));
  const bars = distribution.map(({ score, games }) => {
    const unit = element("span", { className: "spoken" }, games === 1 ? " win" : " wins");
    const bar = element("span", { className: "bar" }, games, unit);
    bar.style.setProperty("--width", games / most);
    return element("li", {}, element("span", {}, `Score ${score}`), bar);
  });
  byId("chart").replaceChildren(...bars);
}
