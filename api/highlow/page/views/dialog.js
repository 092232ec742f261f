// Renders the one dialog, which says what an action will do before the player agrees to it.

import { countsForSkill, openDialog } from "../selectors.js";
import { byId, hasChanged, setContent, setVisible } from "./dom.js";
import { count, sentences } from "./format.js";

const SIGNS_IN = "It signs you in on any device, and whoever has it can play as you.";
const REJECTED = "This server does not know it at present.";

// Says what giving up a daily game does to the streak, and to one that can still be saved.
function describeStreakLoss({ game, daily }) {
  const isTodays = game.id === daily?.game?.id;
  const openStreak = daily?.open_streak;
  const losses = [];
  if (isTodays && daily.streak) losses.push(`your streak of ${count(daily.streak, "day")}`);
  if (openStreak && (isTodays || openStreak.games.some(({ id }) => id === game.id))) {
    losses.push(`your chance of a streak of ${count(openStreak.days, "day")}`);
  }
  return losses.length ? `Giving up ends ${losses.join(", and ")}.` : "";
}

const DIALOGS = {
  giveUp: (state) => ({
    title: "Give up this game?",
    text: sentences(
      "It ends, and the number is shown.",
      countsForSkill(state, state.game) && "It is worth 0 towards your skill.",
      state.game.day && "There is only one daily game a day.",
      describeStreakLoss(state),
      "To leave it for later, choose Menu instead.",
    ),
    agree: "Give up",
    dismiss: "Keep playing",
  }),
  token: ({ tokenIsStored, tokenRejected }) => ({
    title: "Your token",
    text: sentences(
      tokenRejected ? REJECTED : SIGNS_IN,
      tokenIsStored
        ? "Keep a copy: clearing this browser's data erases it."
        : "Copy it now: this browser may not keep it.",
    ),
    showsToken: true,
    dismiss: "Close",
  }),
  signIn: ({ token }) => ({
    title: "Sign in",
    text: sentences(
      "Paste the token of your account, and this browser plays as you.",
      token && "It forgets the token below, so copy that one first if you may need it.",
    ),
    showsToken: !!token,
    agree: "Sign in",
  }),
  signOut: ({ tokenRejected }) => ({
    title: "Sign out?",
    text: tokenRejected
      ? `This browser forgets your token. ${REJECTED} Copy it first, in case it works again.`
      : "This browser forgets your token. It is the only way back in, so copy it first.",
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
  const dialog = DIALOGS[name]?.(state);
  const token = dialog?.showsToken ? state.token : "";
  setContent({ "dialog-copy": token, "dialog-text": dialog?.text ?? "" });
  if (!hasChanged("dialog", name)) return;
  byId("pasted-token").value = "";
  if (!dialog) return byId("dialog").close();
  const { title, agree = "", dismiss = "Cancel" } = dialog;
  const isSignIn = name === "signIn";
  setContent({ "dialog-title": title, agree, dismiss });
  setVisible({ "own-token": token, "other-token": isSignIn, agree });
  byId("agree").className = isSignIn ? "primary" : "danger";
  byId("dialog").showModal();
  // The focus starts on a safe control, so that a stray Enter does no harm.
  byId(isSignIn ? "pasted-token" : "dismiss").focus();
  // With large text the dialog scrolls, and the focus has just pushed the warning out of view.
  byId("dialog").scrollTop = 0;
}
