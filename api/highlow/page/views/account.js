// Renders the player's card: their name, their account and their results.

import { canMove, statsAt } from "../selectors.js";
import { byId, element, hasChanged, playerName, setContent, setVisible } from "./dom.js";
import { capitalize, count, number, percent } from "./format.js";

export function renderAccount({ token, tokenRejected, player, name }) {
  const isGuest = !token || tokenRejected;
  setContent({ who: isGuest ? "a guest" : playerName(player?.name ?? name ?? "…") });
  setVisible({
    // Signing up would overwrite a rejected token, which may work again later.
    "sign-up": !token,
    "sign-in": isGuest,
    "token-rejected": tokenRejected,
    account: token,
    rename: player,
    replace: player,
    remove: player,
  });
  if (hasChanged("name", player?.name)) byId("new-name").value = player?.name ?? "";
  if (hasChanged("has a token", !!token)) {
    byId("name").value = "";
    byId("account").open = false;
  }
}

export function showSignUp() {
  byId("you").scrollIntoView();
  // While the browser holds a rejected token, the card has no form, and says what to do instead.
  byId(byId("sign-up").hidden ? "you" : "name").focus();
}

export function renderStats(state) {
  const stats = statsAt(state, state.difficulty);
  // These figures are of ranked games. Beside the daily game they would seem to describe it.
  setVisible({ stats: stats && !state.game?.day && (stats.played || state.screen === "game") });
  if (!stats) return;
  const { difficulty, skill, played, unfinished, win_rate, average_score, best } = stats;
  setContent({
    "stats-title": `Your skill on ${capitalize(difficulty)}`,
    skill: skill ?? "",
    "skill-scale": skill === null ? "Finish a game here to get one." : "of 100",
    "unfinished-count": count(unfinished, "unfinished game"),
    played: number(played),
    "win-rate": win_rate === null ? "–" : percent(win_rate),
    average: average_score?.toFixed(1) ?? "–",
    best: best?.score ?? "–",
    chart: chart(stats.distribution),
  });
  setVisible({ unfinished: unfinished && skill !== 100 && !canMove(state) });
}

function chart(distribution) {
  const mostWins = Math.max(...distribution.map(({ games }) => games));
  return distribution.map(({ score, games }) => {
    const unit = element("span", { className: "visually-hidden" }, games === 1 ? " win" : " wins");
    const bar = element("span", { className: "bar" }, number(games), unit);
    bar.style.setProperty("--width", games / mostWins);
    return element("li", {}, element("span", {}, `Score ${score}`), bar);
  });
}
