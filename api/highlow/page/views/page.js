// Drawing the whole page from the state.

import { canMove } from "../selectors.js";
import { drawAccount, drawStats } from "./account.js";
import { drawBoards } from "./boards.js";
import { drawDialog } from "./dialog.js";
import { byId, changed, fill, reveal } from "./dom.js";
import { drawGame } from "./game.js";
import { drawGames } from "./games.js";
import { drawMenu, drawSetup } from "./menu.js";
import { drawReview } from "./review.js";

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
];

export function drawPage(state) {
  const focused = document.activeElement;
  for (const draw of VIEWS) draw(state);
  moveFocus(state, focused);
}

function drawStatus({ busy, trouble, note }) {
  document.body.classList.toggle("busy", busy);
  reveal({ busy, trouble, retry: trouble?.canRetry });
  fill({ "trouble-text": trouble?.text ?? "" });
  // A phone's keyboard can push even a sticky banner out of sight.
  if (changed("trouble", trouble)) byId("trouble").scrollIntoView({ block: "nearest" });
  for (const place of ["setup", "share", "account", "dialog"]) {
    const label = place === "setup" && byId("setup-form").elements[note?.field]?.labels[0];
    const text = label ? `${label.textContent}: ${note.text}` : note?.text;
    fill({ [`${place}-note`]: note?.place === place ? text : "" });
    byId(`${place}-note`).className = `note ${note?.ok ? "best" : "mistake"}`;
  }
}

// The focus moves with the screen, and never stays on something that has been hidden.
function moveFocus(state, focused) {
  const { screen, game, trouble } = state;
  const inGame = canMove(state) ? "guess" : "headline";
  const targets = { menu: "menu-title", custom: "min", friend: "chosen", game: inGame };
  const target = targets[screen] ?? (trouble && "retry");
  const isNew = changed("focus", `${target} ${game?.id}`);
  if (!target) return;
  const isFirst = changed("has had focus", true);
  if (isNew && !(isFirst && screen === "menu")) {
    scrollTo(0, 0);
    byId(target).focus();
  } else if (focused.closest("[hidden]")) {
    (focused.closest("section:not([hidden])") ?? byId(target)).focus();
  }
}
