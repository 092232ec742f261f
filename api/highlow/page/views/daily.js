// Renders the daily game's card, which leads the menu and follows an open daily game.

import { CALENDAR_DAYS, daysBefore, finishedDaily, isOver } from "../selectors.js";
import { element, setContent, setVisible } from "./dom.js";
import { count, date, listOfDays, number, range } from "./format.js";

const OUTCOMES = { won: "won", lost: "lost", gave_up: "lost", in_progress: "unfinished" };
const MARKS = { won: "✓", lost: "✕", unfinished: "…", missed: "–", unplayed: "", blank: "" };
const NEEDS_A_NAME = "A streak needs a name, and so do the standings: save one first.";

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
    "daily-streak": daily?.streak === null ? NEEDS_A_NAME : reminder(daily?.open_streak, game),
    "daily-points": points(state),
    ...(hasRecord && record(state)),
  });
  renderCountdown(state);
}

export function renderCountdown({ daily }) {
  const minutes = Math.ceil((new Date().setHours(24, 0, 0, 0) - Date.now()) / 60_000);
  const next = `Next game in ${Math.floor(minutes / 60)} h ${minutes % 60} min.`;
  setContent({ "daily-next": daily?.isClockWrong ? "This device's date is wrong." : next });
}

function record({ daily, dailyStats }) {
  const days = Array.from({ length: CALENDAR_DAYS }, (_, ago) => daysBefore(daily.day, ago));
  days.reverse();
  return {
    "days-played": number(dailyStats.played),
    "days-won": number(dailyStats.won),
    streak: number(daily.streak),
    "longest-streak": number(daily.longest_streak),
    weekdays: days.slice(0, 7).map((day) => element("span", {}, date(day, { weekday: "short" }))),
    calendar: days.map((day) => renderDay(day, daily)),
  };
}

function reminder(hope, openGame) {
  if (!hope) return "";
  const days = listOfDays(hope.games.map(({ day }) => day));
  const which = ["it", "both"][hope.games.length - 1] ?? "them all";
  const subject = which === "it" ? `game of ${days} is` : `games of ${days} are`;
  const resume = ({ id, day }) => [
    " ",
    element("a", { href: `#game=${id}` }, `Resume ${date(day)}`),
  ];
  return [
    `Your ${subject} unfinished. Win ${which}, and your streak is ${count(hope.days, "day")}.`,
    ...hope.games.filter(({ id }) => id !== openGame?.id).flatMap(resume),
  ];
}

function points(state) {
  const [game, { place, daily }] = [finishedDaily(state), state];
  if (!game || place?.day !== game.day) return "";
  const subject = game.day === daily?.day ? "Today's game" : `Your game of ${date(game.day)}`;
  if (!place.me) return `${subject} was given up or finished late, so it has no points.`;
  const rank = `Your rank is ${number(place.me.rank)} of ${number(place.total)}.`;
  return `${subject} earned ${count(place.me.points, "point")}. ${rank}`;
}

function renderDay(day, daily) {
  const game = daily.games.find((it) => it.day === day);
  const hadJoined = daily.hasMore || daily.games.some((it) => it.day < day);
  const without = day === daily.day ? "unplayed" : hadJoined ? "missed" : "blank";
  const outcome = OUTCOMES[game?.status] ?? without;
  const title = outcome === "blank" ? date(day) : `${date(day)}: ${outcome}`;
  const cell = element(
    game ? "a" : "span",
    { className: `day ${outcome}`, title, ...(game && { href: `#game=${game.id}` }) },
    element("span", { className: "visually-hidden" }, title),
    element("span", { ariaHidden: "true" }, date(day, { day: "numeric" })),
    element("b", { ariaHidden: "true" }, MARKS[outcome]),
  );
  return element("li", {}, cell);
}
