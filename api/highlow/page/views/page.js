// Drawing the whole page from the state.

import { canMove } from "../facts.js";
import { drawAccount } from "./account.js";
import { drawBoards } from "./boards.js";
import { drawDialog } from "./dialog.js";
import { byId, changed, fill, reveal } from "./dom.js";
import { drawGame } from "./game.js";
import { drawGames } from "./games.js";
import { drawMenu, drawSetup } from "./menu.js";
import { drawReview } from "./review.js";
import { drawStats } from "./stats.js";

const VIEWS = [
  drawMenu,
  drawSetup,
  drawGame,
  drawReview,
  drawGames,
  drawAccount,
  drawStats,
  drawBoards,
  drawDialog,
  drawStatus,
  moveFocus,
];

export function drawPage(state) {
  for (const draw of VIEWS) draw(state);
}

function drawStatus({ busy, trouble, note }) {
  document.body.classList.toggle("busy", busy);
  reveal({ busy, trouble, retry: trouble?.canRetry });
  fill({ "trouble-text": trouble?.text ?? "" });
  for (const place of ["setup", "share", "account", "dialog"]) {
    const label = place === "setup" && byId("setup-form").elements[note?.field]?.labels[0];
    const text = label ? `${label.textContent}: ${note.text}` : note?.text;
    fill({ [`${place}-note`]: note?.place === place ? text : "" });
    byId(`${place}-note`).className = `note ${note?.ok ? "best" : "mistake"}`;
  }
}

// The focus follows the screen, since what held it has gone.
function moveFocus(state) {
  const { screen, game } = state;
  if (!screen) return;
  const target = {
    menu: "menu-title",
    custom: "min",
    friend: "chosen",
    game: canMove(state) ? "guess" : "headline",
  }[screen];
  const isFirst = changed("has a screen", true);
  if (changed("focus", `${target} ${game?.id}`) && !(isFirst && screen === "menu")) {
    scrollTo(0, 0);
    byId(target).focus();
  }
}
