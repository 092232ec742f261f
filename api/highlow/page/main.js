// Connects each click, form and browser event to an action. The game's rules are on the server.

import * as account from "./actions/account.js";
import * as play from "./actions/play.js";
import { refresh, refreshUnasked, showBoard, tryAgain, watch } from "./actions/sync.js";
import { ignoreRepeats } from "./clicks.js";
import { localDay } from "./selectors.js";
import { setRenderer, state, update } from "./state.js";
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
  ask: (dialog) => state.busy || update({ dialog, note: null }),
  dismiss: () => update({ dialog: null }),
  rankBy: (ranking) => showBoard({ ranking }),
  span: (span) => showBoard({ span }),
  moreRows: () => showMore({ rowLimit: state.board.items.length + 20 }),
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
    if (state.dialog !== "signIn") BUTTONS.dismiss();
    agree?.();
  },
};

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

// This is the newest thing that the page needs of a browser.
if (!AbortSignal.timeout) {
  document.querySelector("main").replaceChildren(byId("too-old").content);
  throw new Error("This browser is too old.");
}

ignoreRepeats();
document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-do]");
  if (button) BUTTONS[button.dataset.do](button.value);
  if (!target.closest("a")) target.closest("tr")?.querySelector("a")?.click(); // A row opens its game.
  // A link to the game that is open already would seem to do nothing.
  if (target.closest("a")?.hash === `#game=${state.game?.id}`) showScreen(state);
});
document.addEventListener("submit", (event) => {
  event.preventDefault();
  FORMS[event.target.id](event.target);
});
byId("board-difficulty").onchange = ({ target }) => showBoard({ difficulty: target.value });
byId("period").onchange = ({ target }) => showBoard({ period: target.value });
byId("dialog").onclose = ({ target }) => target.open || BUTTONS.dismiss();

addEventListener("popstate", () => {
  update({ banner: null, note: null, dialog: null });
  refresh();
});
const refreshInView = () => document.hidden || refreshUnasked();
for (const type of ["focus", "online"]) addEventListener(type, refreshUnasked);
document.addEventListener("visibilitychange", refreshInView);
// A tab that has only begun to replace the token is left to finish that itself.
addEventListener("storage", ({ key }) => key?.endsWith(":replacing") || refreshUnasked());

setRenderer(renderPage);
let today = localDay();
setInterval(() => {
  renderTimer(state);
  renderCountdown(state);
  if (today !== localDay()) refreshUnasked(); // Midnight has brought a new daily game.
  today = localDay();
}, 250);
setInterval(watch, 2000);
setInterval(refreshInView, 30_000); // A board that is left open follows its players.
refresh();
