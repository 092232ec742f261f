// Renders the daily game's card, which leads the menu and follows an open daily game.

import { CALENDAR_DAYS, daysBefore, isOver, openStreak } from "../selectors.js";
import { element, setContent, setVisible } from "./dom.js";
import { count, date, number, range } from "./format.js";

const OUTCOMES = { won: "won", lost: "lost", gave_up: "lost", in_progress: "unfinished" };
const MARKS = { won: "✓", lost: "✕", unfinished: "…", missed: "–", unplayed: "" };

export function renderDaily(state) {
  const { screen, game, daily, dailyStats } = state;
  const own = daily?.game;
  const hasRecord = daily?.games && dailyStats;
  setVisible({ daily: screen === "menu" || game?.day, "play-daily": !own || own.id !== game?.id });
  setVisible({ "daily-figures": hasRecord, "four-weeks": hasRecord });
  setContent({
    "daily-title": daily ? `Daily game, ${date(daily.day)}` : "Daily game",
    "daily-setup": daily ? `${range(daily)}, in ${daily.max_attempts} attempts.` : "",
    "play-daily": `${!own ? "Play" : isOver(own) ? "Review" : "Resume"} today's game`,
    "daily-streak": daily?.streak === null ? "A streak needs a name: save one first." : "",
    ...(hasRecord && record(state)),
  });
  renderCountdown(state);
}

export function renderCountdown({ daily }) {
  const minutes = Math.ceil((new Date().setHours(24, 0, 0, 0) - Date.now()) / 60_000);
  const next = `Next game in ${Math.floor(minutes / 60)} h ${minutes % 60} min.`;
  setContent({ "daily-next": daily?.isClockWrong ? "This device's date is wrong." : next });
}

function record({ daily, dailyStats, game }) {
  const streak = openStreak(daily);
  const days = Array.from({ length: CALENDAR_DAYS }, (_, ago) => daysBefore(daily.day, ago));
  days.reverse();
  return {
    "days-played": number(dailyStats.played),
    "days-won": number(dailyStats.won),
    streak: number(daily.streak || streak.days),
    "longest-streak": number(daily.longest_streak),
    "daily-streak": streak.overdue ? reminder(streak, game) : "",
    weekdays: days.slice(0, 7).map((day) => element("span", {}, date(day, { weekday: "short" }))),
    calendar: days.map((day) => renderDay(day, daily)),
  };
}

function reminder({ days, overdue }, openGame) {
  const day = date(overdue.day);
  const text = `Your game of ${day} is unfinished. Winning it keeps your streak of ${count(days, "day")}. `;
  const link = element("a", { href: `#game=${overdue.id}` }, `Resume ${day}`);
  return overdue.id === openGame?.id ? text : [text, link];
}

function renderDay(day, daily) {
  const game = daily.games.find((it) => it.day === day);
  const outcome = OUTCOMES[game?.status] ?? (day === daily.day ? "unplayed" : "missed");
  const title = `${date(day)}: ${outcome}`;
  const cell = element(
    game ? "a" : "span",
    { className: `day ${outcome}`, title, ...(game && { href: `#game=${game.id}` }) },
    element("span", { className: "visually-hidden" }, title),
    element("span", { ariaHidden: "true" }, date(day, { day: "numeric" })),
    element("b", { ariaHidden: "true" }, MARKS[outcome]),
  );
  return element("li", {}, cell);
}
