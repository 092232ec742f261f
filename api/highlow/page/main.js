// Connects each click, form and browser event to an action. The game's rules are on the server.

import * as account from "./actions/account.js";
import * as play from "./actions/play.js";
import { refresh, refreshInBackground, showBoard, tryAgain, watch } from "./actions/sync.js";
import { ignoreRepeats } from "./clicks.js";
import { localDay } from "./selectors.js";
import { reloadStorage, setRenderer, state, update } from "./state.js";
import { showSignUp } from "./views/account.js";
import { renderCountdown } from "./views/daily.js";
import { byId, copyFrom } from "./views/dom.js";
import { renderTimer } from "./views/game.js";
import { renderPage, showScreen } from "./views/page.js";

// A button names one of these in `data-do`, and its `value` is the argument.
const BUTTONS = {
  start: (difficulty) => play.start({ difficulty }),
  daily: play.playDaily,
  show: play.show,
  again: play.playAgain,
  hint() {
    play.takeHint();
    byId("guess").focus();
  },
  ask(dialog) {
    if (!state.busy) update({ dialog, note: null });
  },
  askWithToken: account.openTokenDialog,
  dismiss: closeDialog,
  toSignUp: showSignUp,
  rankBy: (ranking) => showBoard({ ranking }),
  span: (span) => showBoard({ span }),
  moreRows: () => showMore({ boardLimit: state.board.items.length + 20 }),
  moreStandings: () => showMore({ standingsLimit: state.standings.items.length + 20 }),
  moreGames: () => showMore({ gameLimit: state.gameLimit + 10 }),
  retry: tryAgain,
  recheck: account.checkAgain,
  async copy(place) {
    const ok = await copyFrom(byId(`${place}-copy`));
    update({ note: { place, ok, text: ok ? "Copied." : "It is selected: copy it by hand." } });
  },
};

// These run when the player agrees to a dialog.
const DIALOGS = {
  giveUp: play.giveUp,
  signIn: () => account.signIn(byId("pasted-token").value),
  signOut: account.signOut,
  replace: account.replaceToken,
  remove: account.removeAccount,
};

const FORMS = {
  controls: sendGuess,
  "setup-form"(form) {
    const filled = [...new FormData(form)].filter(([, text]) => text !== "");
    const settings = { difficulty: "custom", ...Object.fromEntries(filled) };
    play.start(settings, { forFriend: state.screen === "friend" });
  },
  "sign-up": () => account.signUp(byId("name").value),
  rename: () => account.rename(byId("new-name").value),
  "dialog-form"() {
    const agree = DIALOGS[state.dialog];
    // Only the sign-in dialog stays open, since a wrong token needs another try.
    if (state.dialog !== "signIn") closeDialog();
    agree?.();
  },
};

function closeDialog() {
  update({ dialog: null });
}

function showMore(limit) {
  update(limit);
  refresh();
}

// The box is emptied so that the next guess can be typed. A guess that fails is put back.
function sendGuess() {
  const box = byId("guess");
  const text = box.value;
  box.focus();
  box.select();
  if (!text.trim()) return;
  play.guess(text, {
    onSend() {
      if (box.value === text) box.value = "";
    },
    onFailure() {
      if (box.value) return;
      box.value = text;
      box.select();
    },
  });
}

function onClick(event) {
  const { target } = event;
  const button = target.closest("[data-do]");
  if (button) {
    event.preventDefault(); // It may be a link, whose address would change the screen.
    BUTTONS[button.dataset.do](button.value);
  }
  const link = target.closest("a");
  // A click anywhere in a table's row follows the row's link.
  if (!link) target.closest("tr")?.querySelector("a")?.click();
  // A link to the game that is open already would seem to do nothing.
  if (link?.hash === `#game=${state.game?.id}`) showScreen(state);
}

function refreshIfVisible() {
  if (!document.hidden) refreshInBackground();
}

let today = localDay();

function tick() {
  renderTimer(state);
  renderCountdown(state);
  if (today !== localDay()) refreshInBackground(); // Midnight has brought a new daily game.
  today = localDay();
}

// A browser without this cannot send the page's requests at all.
if (!AbortSignal.timeout) {
  document.querySelector("main").replaceChildren(byId("too-old").content);
  throw new Error("This browser is too old.");
}

ignoreRepeats();
document.addEventListener("click", onClick);
document.addEventListener("submit", (event) => {
  event.preventDefault();
  FORMS[event.target.id](event.target);
});
byId("board-difficulty").onchange = ({ target }) => showBoard({ difficulty: target.value });
byId("period").onchange = ({ target }) => showBoard({ period: target.value });
byId("dialog").onclose = ({ target }) => {
  // The event comes after a delay, by which time the next dialog may have opened.
  if (!target.open) closeDialog();
};

addEventListener("popstate", () => {
  update({ banner: null, note: null, dialog: null });
  refresh();
});
addEventListener("focus", refreshInBackground);
addEventListener("online", refreshInBackground);
document.addEventListener("visibilitychange", refreshIfVisible);
addEventListener("storage", ({ key }) => {
  // A tab that has only begun to sign up, or to replace the token, is left to finish that itself.
  if (/:(spare|spareName|replacement)$/.test(key)) reloadStorage();
  else refreshInBackground();
});

setRenderer(renderPage);
setInterval(tick, 250);
setInterval(watch, 2000);
setInterval(refreshIfVisible, 30_000); // This keeps a board that is left open up to date.
refresh();
