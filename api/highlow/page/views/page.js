// Renders the whole page from the state.

import { canMove, dailyLeadsMenu } from "../selectors.js";
import { renderAccount, renderStats } from "./account.js";
import { renderBoards, renderStandings } from "./boards.js";
import { renderDaily } from "./daily.js";
import { renderDialog } from "./dialog.js";
import { byId, element, hasChanged, setContent, setVisible } from "./dom.js";
import { sentences } from "./format.js";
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
  renderNote,
];

export function renderPage(state) {
  const focused = document.activeElement;
  const card = focused.closest("section");
  for (const render of VIEWS) render(state);
  // A list that has changed has new elements, so the focus is given to the same link again.
  if (!focused.isConnected && card) {
    const links = [...card.querySelectorAll("a")];
    (links.find(({ href }) => href === focused.href) ?? card).focus({ preventScroll: true });
  }
  moveFocus(state, focused);
}

function renderStatus(state) {
  const { busy, loadError } = state;
  const banner = state.banner ?? loadError;
  document.body.classList.toggle("busy", busy);
  setVisible({ busy, banner, retry: state.banner?.canRetry || loadError?.canRetry });
  const token = banner?.token ? [" ", element("code", { translate: false }, banner.token)] : [];
  setContent({ "banner-text": [sentences(banner?.text, banner?.outcome), ...token] });
  // A phone's keyboard can push even a sticky banner out of sight. A load that fails again in the
  // same way does not scroll, because the player did not ask for it.
  if (hasChanged("banner", state.banner ?? loadError?.text)) {
    byId("banner").scrollIntoView({ block: "nearest" });
  }
}

function renderNote({ note }) {
  for (const place of ["setup", "share", "account", "dialog"]) {
    setContent({ [`${place}-note`]: note?.place === place ? noteText(note) : "" });
    byId(`${place}-note`).className = `note ${note?.ok ? "best" : "mistake"}`;
  }
  if (hasChanged("note", note) && note?.place === "account") {
    for (const id of ["you", "account-note"]) byId(id).scrollIntoView({ block: "nearest" });
  }
}

// The setup form has several fields, so its note names the one at fault.
function noteText({ place, field, text }) {
  const label = place === "setup" && byId("setup-form").elements[field]?.labels[0];
  return label ? `${label.textContent}: ${text}` : text;
}

// Gives the id of the element that has the focus when a screen opens.
function focusTarget(state) {
  const targets = {
    menu: dailyLeadsMenu(state) ? "daily" : "menu",
    custom: "min",
    friend: "chosen",
    game: canMove(state) ? "guess" : "headline",
  };
  return targets[state.screen] ?? (state.loadError && "retry");
}

export function showScreen(state) {
  scrollTo(0, 0);
  byId(focusTarget(state)).focus();
}

// The focus moves with the screen, and never stays on something that has been hidden.
function moveFocus(state, focused) {
  const target = focusTarget(state);
  const isNewScreen = hasChanged("focus", `${target} ${state.game?.id}`);
  if (!target) return;
  // A visit that opens on the menu leaves the focus at the top of the page, as any page does.
  const isFirstScreen = hasChanged("has shown a screen", true);
  if (isNewScreen && !(isFirstScreen && state.screen === "menu")) {
    showScreen(state);
  } else if (focused.closest("[hidden]")) {
    (focused.closest("section:not([hidden])") ?? byId(target)).focus();
  }
}
