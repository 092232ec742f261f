// Renders the daily standings, the leaderboards and the server's records.

import { showsStandings } from "../selectors.js";
import { byId, element, playerName, setContent, setVisible } from "./dom.js";
import { capitalize, count, date, dateTime, number } from "./format.js";

const SKILL = "Each of a player's last ten games earns up to 10, by how good its guesses were.";
const SCORE = "Each player's best win. Lower is better, and it is largely luck.";

export function renderBoards(state) {
  const { difficulties, difficulty, ranking, period, board, records, game } = state;
  const bySkill = ranking === "skill";
  const option = ({ difficulty }) => new Option(capitalize(difficulty), difficulty);
  setContent({
    "board-difficulty": difficulties.map(option),
    measure: bySkill ? "Skill" : "Score",
    board: board ? rows(board) : [],
    "board-note": board ? summary(board, bySkill) : waiting(state),
    "board-rule": bySkill ? SKILL : SCORE,
    records: records?.items.map(({ difficulty, best }) => row(capitalize(difficulty), best)) ?? [],
  });
  // Setting a value, even the same one, disturbs a <select> that is open.
  for (const [id, value] of Object.entries({ "board-difficulty": difficulty, period })) {
    if (byId(id).value !== value) byId(id).value = value;
  }
  byId("by-skill").ariaPressed = bySkill;
  byId("by-score").ariaPressed = !bySkill;
  setVisible({
    boards: difficulties.length && !game?.day,
    period: !bySkill,
    "board-table": board?.total,
    "more-rows": board?.hasMore,
    "records-card": !game?.day && records?.items.some(({ best }) => best),
  });
}

export function renderStandings(state) {
  const { standings, span } = state;
  setContent({
    "standings-rows": standings ? rows(standings) : [],
    "standings-note": standings ? standingsSummary(standings, state) : waiting(state),
  });
  for (const button of byId("spans").children) button.ariaPressed = button.value === span;
  setVisible({
    standings: showsStandings(state),
    "standings-table": standings?.total,
    "more-standings": standings?.hasMore,
  });
}

const waiting = ({ loadError }) => (loadError ? "Not loaded." : "Loading…");

function rows({ items, me }) {
  const isMine = (item) => item.player.id === me?.player.id;
  const shown = me && !items.some(isMine) ? [...items, me] : items;
  return shown.map((item) => row(number(item.rank), item, isMine(item) ? "me" : ""));
}

function row(label, item, className = "") {
  const nobody = element("span", { className: "quiet" }, item ? "A guest" : "Nobody yet");
  const holder = item?.player ? playerName(item.player.name) : nobody;
  const cells = [label, holder, item ? figure(item) : ""];
  return element("tr", { className }, ...cells.map((cell) => element("td", {}, cell)));
}

function figure({ skill, score, points, game_id }) {
  const value = skill ?? score ?? points;
  const ariaLabel = `${value}: open this game`;
  return game_id ? element("a", { href: `#game=${game_id}`, ariaLabel }, value) : value;
}

function standingsSummary({ period, day, ends_at, total, me }, { daily }) {
  const isFinal = !daily?.isClockWrong && new Date(ends_at) <= Date.now();
  const size = total ? `${count(total, "player")}.` : `No results${isFinal ? "" : " yet"}.`;
  const own = me ? `Your rank is ${number(me.rank)} of ${size}` : size;
  const state = isFinal ? "This board is final." : `It closes ${dateTime(ends_at)}.`;
  return `${period === "week" ? "Week of " : ""}${date(day)}. ${own} ${state}`;
}

function summary({ difficulty, total, me, ends_at }, bySkill) {
  const nobody = `No named player has ${bySkill ? "finished a game" : "won"} on ${capitalize(difficulty)}${ends_at ? " in this period" : " yet"}.`;
  const size = total ? `${count(total, "player")}.` : nobody;
  const end = ends_at ? ` Ends at midnight UTC, which is ${dateTime(ends_at)} your time.` : "";
  return (me ? `Your rank is ${number(me.rank)} of ${size}` : size) + end;
}
