// Renders the daily game's card, which leads the menu and follows an open daily game.

import { isOver } from "../selectors.js";
import { setContent, setVisible } from "./dom.js";
import { count, date, range } from "./format.js";

export function renderDaily({ screen, game, daily }) {
  const own = daily?.game;
  setVisible({ daily: screen === "menu" || game?.day, "play-daily": !own || own.id !== game?.id });
  setContent({
    "daily-title": daily ? `Daily game, ${date(daily.day)}` : "Daily game",
    "daily-setup": daily ? `${range(daily)}, in ${daily.max_attempts} attempts.` : "",
    "daily-streak": daily ? streak(daily) : "",
    "daily-next": daily?.isClockWrong ? "This device's date is wrong." : untilMidnight(),
    "play-daily": `${!own ? "Play" : isOver(own) ? "Review" : "Resume"} today's game`,
  });
}

function streak({ streak, longest_streak }) {
  if (streak === null) return "A streak needs a name: save one first.";
  return `Streak: ${count(streak, "day")}. Longest: ${longest_streak}.`;
}

function untilMidnight() {
  const minutes = Math.ceil((new Date().setHours(24, 0, 0, 0) - Date.now()) / 60_000);
  return `Next game in ${Math.floor(minutes / 60)} h ${minutes % 60} min.`;
}
