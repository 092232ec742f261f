// Renders the one dialog, which says what an action will do before the player agrees to it.

import { countsForSkill, openDialog } from "../selectors.js";
import { byId, hasChanged, setContent, setVisible } from "./dom.js";
import { count } from "./format.js";

const SIGNS_IN = "It signs you in on any device, and whoever has it can play as you.";

function atStake({ game, daily }) {
  const [isTodays, hope] = [game.id === daily?.game?.id, daily?.open_streak];
  if (isTodays && daily.streak)
    return ` Giving up ends your streak of ${count(daily.streak, "day")}.`;
  if (!hope || !(isTodays || hope.games.some(({ id }) => id === game.id))) return "";
  return ` Giving up ends your chance of a streak of ${count(hope.days, "day")}.`;
}

const DIALOGS = {
  giveUp: (state) => ({
    title: "Give up this game?",
    text: `It ends, and the number is shown.${
      countsForSkill(state, state.game) ? " It is worth 0 towards your skill." : ""
    }${state.game.day ? ` There is only one daily game a day.${atStake(state)}` : ""} To leave it for later, choose Menu instead.`,
    agree: "Give up",
    dismiss: "Keep playing",
  }),
  token: ({ tokenIsStored, tokenRejected }) => ({
    title: "Your token",
    text: `${tokenRejected ? "This server does not know it at present." : SIGNS_IN} ${
      tokenIsStored
        ? "Keep a copy: clearing this browser's data erases it."
        : "Copy it now: this browser will not keep it."
    }`,
    showsToken: true,
    dismiss: "Close",
  }),
  signIn: ({ token }) => ({
    title: "Sign in",
    text: `Paste the token of your account, and this browser plays as you.${
      token ? " It forgets the token below, so copy that one first if you may need it." : ""
    }`,
    showsToken: !!token,
    agree: "Sign in",
  }),
  signOut: () => ({
    title: "Sign out?",
    text: "This browser forgets your token. It is the only way back in, so copy it first.",
    showsToken: true,
    agree: "Sign out",
  }),
  replace: () => ({
    title: "Replace your token?",
    text: "The old one stops working at once, on every other device too. Your name and games stay.",
    agree: "Replace token",
  }),
  remove: () => ({
    title: "Remove your account?",
    text:
      "Your name is freed, you leave the leaderboards, and your unfinished games are deleted. " +
      "Finished games stay, as a guest's. This cannot be undone.",
    agree: "Remove for good",
  }),
};

export function renderDialog(state) {
  const name = openDialog(state);
  const shown = DIALOGS[name]?.(state);
  const token = shown?.showsToken ? state.token : "";
  setContent({ "dialog-copy": token, "dialog-text": shown?.text ?? "" });
  if (!hasChanged("dialog", name)) return;
  byId("pasted-token").value = "";
  if (!shown) return byId("dialog").close();
  const { title, agree = "", dismiss = "Cancel" } = shown;
  const isSignIn = name === "signIn";
  setContent({ "dialog-title": title, agree, dismiss });
  setVisible({ "own-token": token, "other-token": isSignIn, agree });
  byId("agree").className = isSignIn ? "primary" : "danger";
  byId("dialog").showModal();
  // The focus starts on a safe control, so that a stray Enter does no harm.
  byId(isSignIn ? "pasted-token" : "dismiss").focus();
}
