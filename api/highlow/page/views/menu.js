// The difficulties, and the form for a custom game or a friend's.

import { byId, changed, element, fill, reveal } from "./dom.js";
import { capitalize, count, percent, span } from "./format.js";

export function drawMenu({ screen, levels, token, refused }) {
  reveal({ menu: screen === "menu", "guest-note": !token || refused });
  fill({ levels: levels.map(drawLevel) });
}

function drawLevel(level) {
  const odds = `${span(level)}. Perfect play wins ${percent(level.win_chance)}.`;
  const button = element(
    "button",
    { type: "button", value: level.difficulty },
    element("strong", {}, capitalize(level.difficulty)),
    element("span", {}, level.max_attempts ? count(level.max_attempts, "attempt") : "No limit"),
    element("span", { className: "quiet" }, odds),
  );
  button.dataset.do = "start";
  return element("li", {}, button);
}

export function drawSetup({ screen, note }) {
  const forFriend = screen === "friend";
  reveal({ setup: forFriend || screen === "custom", "chosen-field": forFriend });
  if (changed("screen", screen)) byId("setup-form").reset();
  const forYou = ["A custom game", "Choose the range and the attempts. It is not ranked.", "Start"];
  const forThem = ["Set a number for a friend", "You choose it, and they guess.", "Make the link"];
  const [title, lead, submit] = forFriend ? forThem : forYou;
  fill({ "setup-title": title, "setup-lead": lead, "setup-submit": submit });
  byId("chosen").disabled = !forFriend;
  for (const box of byId("setup-form").querySelectorAll("input")) {
    box.ariaInvalid = note?.field === box.name;
  }
}
