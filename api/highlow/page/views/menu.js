// Renders the menu, and the form for a custom game or a friend's.

import { byId, element, hasChanged, setContent, setVisible } from "./dom.js";
import { capitalize, count, percent, range } from "./format.js";

export function renderMenu({ screen, difficulties, token, tokenRejected }) {
  setVisible({ menu: screen === "menu", "guest-note": !token || tokenRejected });
  setContent({ difficulties: difficulties.map(renderDifficulty) });
}

function renderDifficulty(setup) {
  const odds = `${range(setup)}. Perfect play wins ${percent(setup.win_chance)}.`;
  const button = element(
    "button",
    { type: "button", value: setup.difficulty },
    element("strong", {}, capitalize(setup.difficulty)),
    element("span", {}, setup.max_attempts ? count(setup.max_attempts, "attempt") : "No limit"),
    element("span", { className: "quiet" }, odds),
  );
  button.dataset.do = "start";
  return element("li", {}, button);
}

export function renderSetup({ screen, note }) {
  const forFriend = screen === "friend";
  setVisible({ setup: forFriend || screen === "custom", "chosen-field": forFriend });
  if (hasChanged("screen", screen)) byId("setup-form").reset();
  const forYou = ["A custom game", "Choose the range and the attempts. It is not ranked.", "Start"];
  const forThem = ["Set a number for a friend", "You choose it, and they guess.", "Make the link"];
  const [title, lead, submit] = forFriend ? forThem : forYou;
  setContent({ "setup-title": title, "setup-lead": lead, "setup-submit": submit });
  byId("chosen").disabled = !forFriend;
  for (const box of byId("setup-form").querySelectorAll("input")) {
    box.ariaInvalid = note?.field === box.name;
  }
}
