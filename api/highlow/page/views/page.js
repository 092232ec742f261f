// Renders the whole page from the state.

import { canMove } from "../selectors.js";
import { renderAccount, renderStats } from "./account.js";
import { renderBoards, renderStandings } from "./boards.js";
import { renderDaily } from "./daily.js";
import { renderDialog } from "./dialog.js";
import { byId, hasChanged, setContent, setVisible } from "./dom.js";
import { renderGame } from "./game.js";
import { renderGames } from "./games.js";
import { renderMenu, renderSetup } from "./menu.js";
import { renderReview } from "./review.js";

const VIEWS = [
  renderDaily,
  renderMenu,
  renderSetup,
  renderGame,
  renderReview,
  renderGames,
  renderAccount,
  renderStandings,
  renderStats,
  renderBoards,
  renderDialog,
  renderStatus,
];

export function renderPage(state) {
  const focused = document.activeElement;
  const card = focused.closest("section");
  for (const render of VIEWS) render(state);
  // A list that has changed is drawn anew, so its focused link is looked for again.
  if (!focused.isConnected && card) {
    const links = [...card.querySelectorAll("a")];
    (links.find(({ href }) => href === focused.href) ?? card).focus({ preventScroll: true });
  }
  moveFocus(state, focused);
}

function renderStatus({ busy, banner: ofAction, loadError, note }) {
  const banner = ofAction ?? loadError;
  document.body.classList.toggle("busy", busy);
  setVisible({ busy, banner, retry: ofAction?.canRetry || loadError?.canRetry });
  setContent({ "banner-text": [banner?.text, banner?.fate].filter(Boolean).join(" ") });
  // A phone's keyboard can push even a sticky banner out of sight.
  if (hasChanged("banner", ofAction ?? loadError?.text))
    byId("banner").scrollIntoView({ block: "nearest" });
  for (const place of ["setup", "share", "account", "dialog"]) {
    const label = place === "setup" && byId("setup-form").elements[note?.field]?.labels[0];
    const text = label ? `${label.textContent}: ${note.text}` : note?.text;
    setContent({ [`${place}-note`]: note?.place === place ? text : "" });
    byId(`${place}-note`).className = `note ${note?.ok ? "best" : "mistake"}`;
  }
  if (hasChanged("note", note) && note?.place === "account") {
    for (const id of ["you", "account-note"]) byId(id).scrollIntoView({ block: "nearest" });
  }
}

function focusTarget(state) {
  const inGame = canMove(state) ? "guess" : "headline";
  const targets = { menu: "daily", custom: "min", friend: "chosen", game: inGame };
  return targets[state.screen] ?? (state.loadError && "retry");
}

export function showScreen(state) {
  scrollTo(0, 0);
  byId(focusTarget(state)).focus();
}

// The focus moves with the screen, and never stays on something that has been hidden.
function moveFocus(state, focused) {
  const target = focusTarget(state);
  const isNew = hasChanged("focus", `${target} ${state.game?.id}`);
  if (!target) return;
  const isFirst = hasChanged("has had focus", true);
  if (isNew && !(isFirst && state.screen === "menu")) {
    showScreen(state);
  } else if (focused.closest("[hidden]")) {
    (focused.closest("section:not([hidden])") ?? byId(target)).focus();
  }
}
