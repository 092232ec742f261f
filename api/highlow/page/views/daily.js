// Renders the daily game's card, and the result of a finished daily game.

import {
  awaitsResult,
  CALENDAR_DAYS,
  canMove,
  dailyLeadsMenu,
  daysBefore,
  finishedDaily,
  isOver,
} from "../selectors.js";
import { byId, element, hasChanged, setContent, setVisible } from "./dom.js";
import {
  count,
  date,
  dayOfMonth,
  listOfDays,
  number,
  pace,
  range,
  sentences,
  weekday,
} from "./format.js";

const OUTCOMES = { won: "won", lost: "lost", gave_up: "lost", in_progress: "unfinished" };
const MARKS = { won: "✓", lost: "✕", unfinished: "…", missed: "–", unplayed: "", blank: "" };
const CLOCK_STARTS = "This button starts the clock.";

export function renderDaily(state) {
  const { screen, game, daily, dailyStats } = state;
  const todaysGame = daily?.game;
  const isTodaysOpen = !!todaysGame && todaysGame.id === game?.id;
  const hasRecord = daily?.recentGames && dailyStats;
  // The button would leave the open daily game and start another clock, so it waits for the end.
  const isOffered = !isTodaysOpen && !(game?.day && canMove(state));
  // Under an earlier day's result, the card is out of sight on a phone. So the button moves above it.
  const isEarlierResult = !!game?.day && game.day < daily?.day && isOver(game);
  const isOfferOnTop = isEarlierResult && !(todaysGame && isOver(todaysGame));
  const isOfferInCard = isOffered && !isOfferOnTop;
  const clockNote = todaysGame ? "" : CLOCK_STARTS;
  setVisible({
    daily: screen === "menu" || game?.day,
    "new-day-offer": isOfferOnTop,
    "play-daily": isOfferInCard,
    "named-offer": offersDailyUnderName(state),
    "daily-figures": hasRecord,
    "four-weeks": hasRecord,
  });
  setContent({
    "daily-title": daily ? `Daily game, ${date(daily.day)}` : "Daily game",
    "daily-setup": daily ? `${range(daily)}, in ${daily.max_attempts} attempts.` : "",
    "play-daily": buttonLabel(todaysGame),
    "new-day": buttonLabel(todaysGame),
    "daily-clock": isOfferInCard ? clockNote : "",
    "new-day-clock": clockNote,
    "named-clock": clockNote,
    "daily-streak": streakAdvice(state),
    // The player's own finished game has this sentence in its result, just below.
    "new-day-streak": isOfferOnTop && !finishedDaily(state) ? streakAdvice(state) : "",
    "daily-points": game ? "" : describeOwnResult(state),
    ...(hasRecord && record(state)),
  });
  byId("play-daily").classList.toggle("primary", screen !== "menu" || dailyLeadsMenu(state));
  // A tab that was left scrolled down overnight shows the new day's button.
  if (daily && hasChanged("day", daily.day) && isOfferOnTop) scrollTo(0, 0);
  renderResult(state);
  renderCountdown(state);
}

// A guest who has played the daily game and then takes a name may expect that game to count.
function offersDailyUnderName({ note, player, daily, storedGames }) {
  if (!player || !daily || daily.game || note?.place !== "account" || !note.ok) return false;
  return storedGames.some(({ day, owned }) => !owned && day >= daysBefore(daily.day, 1));
}

// What lies below the result is hidden until it has come, so that no button moves under a finger.
function renderResult(state) {
  const { game, review } = state;
  const isWaiting = awaitsResult(state);
  const isOwn = game && finishedDaily(state);
  const isReviewed = game?.day && review?.game_id === game.id;
  document.body.classList.toggle("awaiting-result", isWaiting);
  let points = "";
  if (isWaiting) points = "Loading the points…";
  else if (isOwn) points = describeOwnResult(state);
  else if (isReviewed) points = `This game ${describePoints(game, review)}`;
  setContent({
    "game-points": points,
    "result-streak": isOwn && !isWaiting ? streakAdvice(state) : "",
  });
}

export function renderCountdown({ daily }) {
  const midnight = new Date().setHours(24, 0, 0, 0);
  const minutes = Math.ceil((midnight - Date.now()) / 60_000);
  const next = `Next game in ${Math.floor(minutes / 60)} h ${minutes % 60} min.`;
  setContent({ "daily-next": daily?.isClockWrong ? "This device's date is wrong." : next });
}

function buttonLabel(todaysGame) {
  if (!todaysGame) return "Play today's game";
  return isOver(todaysGame) ? "Review today's game" : "Resume today's game";
}

function record({ daily, dailyStats }) {
  const days = Array.from({ length: CALENDAR_DAYS }, (_, ago) => daysBefore(daily.day, ago));
  days.reverse();
  return {
    "days-played": number(dailyStats.played),
    "days-won": number(dailyStats.won),
    streak: number(daily.streak),
    "longest-streak": number(daily.longest_streak),
    weekdays: days.slice(0, 7).map((day) => element("span", {}, weekday(day))),
    calendar: days.map((day) => renderDay(day, daily)),
  };
}

function streakAdvice({ daily, game }) {
  const isGuest = daily?.streak === null;
  if (!isGuest) return describeOpenStreak(daily?.open_streak, game);
  const link = element("a", { href: "#name" }, "save one first");
  link.dataset.do = "toSignUp";
  return ["A streak needs a name, and so do the standings: ", link, "."];
}

// Says which unfinished games would save the streak, with a link to each one that is not open.
function describeOpenStreak(openStreak, openGame) {
  if (!openStreak) return "";
  const { games } = openStreak;
  const days = listOfDays(games.map(({ day }) => day));
  const task =
    games.length === 1
      ? `Your game of ${days} is unfinished. Win it`
      : `Your games of ${days} are unfinished. Win ${games.length === 2 ? "both" : "them all"}`;
  const links = games
    .filter(({ id }) => id !== openGame?.id)
    .map(({ id, day }) => element("a", { href: `#game=${id}` }, `Resume ${date(day)}`));
  return [
    `${task}, and your streak is ${count(openStreak.days, "day")}.`,
    ...links.flatMap((link) => [" ", link]),
  ];
}

function describeOwnResult(state) {
  const { daily, dailyResult } = state;
  const game = finishedDaily(state);
  if (!game || dailyResult?.gameId !== game.id) return "";
  const subject = game.day === daily?.day ? "Today's game" : `Your game of ${date(game.day)}`;
  // On the menu, the streak is among the card's figures.
  const showsStreak = state.game && game.player && game.status === "won" && daily?.streak;
  return sentences(
    `${subject} ${describePoints(game, dailyResult)}`,
    showsStreak && `Your streak is ${count(daily.streak, "day")}.`,
  );
}

function describePoints({ status }, { points, ownRow, total }) {
  if (status === "gave_up") return "was given up, so it has no points.";
  if (points === null) {
    return `was ${status} after its board closed, so it has no points.`;
  }
  const earned = `earned ${count(points, "point")}`;
  if (!ownRow) return `${earned}.`;
  const rank = `Your rank is ${number(ownRow.rank)} of ${number(total)}.`;
  return `${earned}, at ${pace(ownRow.seconds_per_guess)} a guess. ${rank}`;
}

function renderDay(day, daily) {
  const game = daily.recentGames.find((recent) => recent.day === day);
  const outcome = game ? OUTCOMES[game.status] : outcomeWithoutGame(day, daily);
  const title = outcome === "blank" ? date(day) : `${date(day)}: ${outcome}`;
  const cell = element(
    game ? "a" : "span",
    { className: `day ${outcome}`, title },
    element("span", { className: "visually-hidden" }, title),
    element("span", { ariaHidden: "true" }, dayOfMonth(day)),
    element("b", { ariaHidden: "true" }, MARKS[outcome]),
  );
  if (game) cell.href = `#game=${game.id}`;
  return element("li", {}, cell);
}

// The days before a player's first game are blank, since they did not miss those.
function outcomeWithoutGame(day, daily) {
  if (day === daily.day) return "unplayed";
  const hadPlayed = daily.hasOlderGames || daily.recentGames.some((game) => game.day < day);
  return hadPlayed ? "missed" : "blank";
}
