// Renders the menu, and the form for a custom game or a friend's.

import { dailyLeadsMenu } from "../selectors.js";
import { byId, element, hasChanged, setContent, setVisible } from "./dom.js";
import { capitalize, count, percent, range } from "./format.js";

const CUSTOM_FORM = {
  "setup-title": "A custom game",
  "setup-lead": "Choose the range and the attempts. It is not ranked.",
  "setup-submit": "Start",
};
const FRIEND_FORM = {
  "setup-title": "Set a number for a friend",
  "setup-lead": "You choose it, and they guess.",
  "setup-submit": "Make the link",
};

export function renderMenu(state) {
  const { screen, difficulties, token, tokenRejected } = state;
  const isDailyFirst = dailyLeadsMenu(state);
  setVisible({ menu: screen === "menu", "guest-note": !token || tokenRejected });
  setContent({ difficulties: difficulties.map(renderDifficulty) });
  byId("menu").classList.toggle("first", !isDailyFirst);
  // The card is moved, because reordering it by CSS would leave the tab order behind.
  if (hasChanged("is daily first", isDailyFirst)) {
    if (isDailyFirst) byId("daily").after(byId("menu"));
    else byId("daily").before(byId("menu"));
  }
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
  setContent(forFriend ? FRIEND_FORM : CUSTOM_FORM);
  byId("chosen").disabled = !forFriend;
  for (const input of byId("setup-form").querySelectorAll("input")) {
    input.ariaInvalid = note?.field === input.name;
  }
}
