// What each click and key does. The server holds every rule; the page only asks and draws.

import * as account from "./actions/account.js";
import { chooseBoard, showMore } from "./actions/panels.js";
import * as play from "./actions/play.js";
import { act, catchUp, refresh, sync } from "./actions/sync.js";
import { dropRepeats } from "./clicks.js";
import { drawWith, state, update } from "./state.js";
import { byId, copyFrom } from "./views/dom.js";
import { drawTimer } from "./views/game.js";
import { drawPage } from "./views/page.js";

// A button names one of these in `data-do`, and its `value` is the argument.
const BUTTONS = {
  start: (difficulty) => play.start({ difficulty }),
  show: play.show,
  again: play.playAgain,
  hint() {
    play.takeHint();
    byId("guess").focus();
  },
  ask: (dialog) => state.busy || update({ dialog, note: null }),
  dismiss: () => update({ dialog: null }),
  rankBy: (ranking) => chooseBoard({ ranking }),
  moreRows: () => showMore({ rowsWanted: state.board.items.length + 20 }),
  moreGames: () => showMore({ gamesWanted: state.gamesWanted + 10 }),
  retry: () => act(sync),
  recheck: account.checkAgain,
  async copy(place) {
    const ok = await copyFrom(byId(`${place}-copy`));
    update({ note: { place, ok, text: ok ? "Copied." : "It is selected: copy it by hand." } });
  },
};

// What agreeing to each dialog does.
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
    // Once sent, a step cannot be cancelled. Signing in can, and may need another try.
    if (state.dialog !== "signIn") BUTTONS.dismiss();
    agree?.();
  },
};

// The box is emptied for the next guess, and gets back one that was not played.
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

dropRepeats();
document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-do]");
  if (button) BUTTONS[button.dataset.do](button.value);
});
document.addEventListener("submit", (event) => {
  event.preventDefault();
  FORMS[event.target.id](event.target);
});
byId("board-level").onchange = ({ target }) => chooseBoard({ level: target.value });
byId("period").onchange = ({ target }) => chooseBoard({ period: target.value });
byId("dialog").onclose = ({ target }) => target.open || BUTTONS.dismiss();

addEventListener("popstate", () => {
  update({ trouble: null, dialog: null });
  refresh();
});
for (const type of ["storage", "focus", "online"]) addEventListener(type, catchUp);
document.addEventListener("visibilitychange", () => document.hidden || catchUp());

drawWith(drawPage);
setInterval(() => drawTimer(state), 250);
refresh();
