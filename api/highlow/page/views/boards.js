// Renders the daily standings, the leaderboards and the server's records.

import { showsStandings } from "../selectors.js";
import { byId, element, playerName, setContent, setVisible } from "./dom.js";
import { capitalize, count, date, dateTime, number, pace, sentences } from "./format.js";

const RULES = {
  skill: "Each of a player's last ten games earns up to 10, by how good its guesses were.",
  score: "Each player's best win. Lower is better, and it is largely luck.",
  day: "The most points win, and a tie goes to the faster pace, in seconds a guess.",
  week:
    "A week adds up each player's best five days. The most points win, and a tie goes to the " +
    "faster pace: the median of those days, in seconds a guess.",
};

export function renderBoards(state) {
  const { difficulties, difficulty, ranking, period, board, records, game } = state;
  const isBySkill = ranking === "skill";
  const toOption = (setup) => new Option(capitalize(setup.difficulty), setup.difficulty);
  const toFigures = (item) => [linkToGame(item, isBySkill ? item.skill : item.score)];
  setContent({
    "board-difficulty": difficulties.map(toOption),
    measure: isBySkill ? "Skill" : "Score",
    board: board ? rankedRows(board, toFigures) : [],
    "board-note": board ? boardSummary(board, isBySkill) : placeholder(state),
    "board-rule": RULES[ranking],
    records: records ? records.items.map(recordRow) : [],
  });
  select("board-difficulty", difficulty);
  select("period", period);
  byId("by-skill").ariaPressed = isBySkill;
  byId("by-score").ariaPressed = !isBySkill;
  setVisible({
    boards: difficulties.length && !game?.day,
    period: !isBySkill,
    "board-table": board?.total,
    "more-rows": board?.hasMore,
    "records-card": !game?.day && records?.items.some(({ best }) => best),
  });
}

export function renderStandings(state) {
  const { standings, span } = state;
  const toFigures = (item) => [linkToGame(item, item.points), pace(item.seconds_per_guess)];
  setContent({
    "standings-rows": standings ? rankedRows(standings, toFigures) : [],
    "standings-note": standings ? standingsSummary(standings) : placeholder(state),
    "standings-rule": RULES[standings?.period ?? "day"],
  });
  for (const button of byId("spans").children) button.ariaPressed = button.value === span;
  setVisible({
    standings: showsStandings(state),
    "standings-table": standings?.total,
    "more-standings": standings?.hasMore,
  });
}

// Setting a value, even the same one, disturbs a <select> that is open.
function select(id, value) {
  if (byId(id).value !== value) byId(id).value = value;
}

const placeholder = ({ loadError }) => (loadError ? "Not loaded." : "Loading…");

// The player's own row is added at the end if it is not among the first.
function rankedRows({ items, me }, toFigures) {
  const isOwn = (item) => item.player.id === me?.player.id;
  const shown = me && !items.some(isOwn) ? [...items, me] : items;
  return shown.map((item) => {
    const cells = [number(item.rank), playerName(item.player.name), ...toFigures(item)];
    return row(cells, isOwn(item) ? "me" : "");
  });
}

function recordRow({ difficulty, best }) {
  const quiet = (text) => element("span", { className: "quiet" }, text);
  if (!best) return row([capitalize(difficulty), quiet("Nobody yet"), ""]);
  const holder = best.player ? playerName(best.player.name) : quiet("A guest");
  return row([capitalize(difficulty), holder, linkToGame(best, best.score)]);
}

function row(cells, className = "") {
  return element("tr", { className }, ...cells.map((cell) => element("td", {}, cell)));
}

// A figure that comes from several games, such as a week's points, has no link.
function linkToGame({ game_id }, figure) {
  if (!game_id) return figure;
  return element("a", { href: `#game=${game_id}`, ariaLabel: `${figure}: open this game` }, figure);
}

function standingsSummary(standings) {
  const { period, day, ends_at, final, total } = standings;
  const noResults = final ? "No results." : "No results yet.";
  return sentences(
    period === "week" ? `Week of ${date(day)}.` : `${date(day)}.`,
    total ? describeSize(standings) : noResults,
    final ? "This board is final." : `It closes ${dateTime(ends_at)}.`,
  );
}

function boardSummary(board, isBySkill) {
  const { difficulty, total, ends_at } = board;
  const feat = isBySkill ? "finished a game" : "won";
  const when = ends_at ? "in this period" : "yet";
  const nobody = `No named player has ${feat} on ${capitalize(difficulty)} ${when}.`;
  return sentences(
    total ? describeSize(board) : nobody,
    ends_at && `Ends at midnight UTC, which is ${dateTime(ends_at)} your time.`,
  );
}

function describeSize({ total, me }) {
  const players = count(total, "player");
  return me ? `Your rank is ${number(me.rank)} of ${players}.` : `${players}.`;
}
