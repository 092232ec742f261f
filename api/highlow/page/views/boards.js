// Renders the leaderboards and the server's records.

import { byId, element, playerName, setContent, setVisible } from "./dom.js";
import { capitalize, count, dateTime, number } from "./format.js";

const SKILL = "Each of a player's last ten games earns up to 10, by how good its guesses were.";
const SCORE = "Each player's best win. Lower is better, and it is largely luck.";

export function renderBoards(state) {
  const { difficulties, difficulty, ranking, period, board, records, banner } = state;
  const bySkill = ranking === "skill";
  const option = ({ difficulty }) => new Option(capitalize(difficulty), difficulty);
  setContent({
    "board-difficulty": difficulties.map(option),
    measure: bySkill ? "Skill" : "Score",
    board: board ? rows(board) : [],
    "board-note": board ? summary(board, bySkill) : banner ? "Not loaded." : "Loading…",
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
    boards: difficulties.length,
    period: !bySkill,
    "board-table": board?.total,
    "more-rows": board?.hasMore,
    "records-card": records?.items.some(({ best }) => best),
  });
}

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

function figure({ skill, score, game_id }) {
  const ariaLabel = `${score}: open this game`;
  return skill ?? element("a", { href: `#game=${game_id}`, ariaLabel }, score);
}

function summary({ total, me, ends_at }, bySkill) {
  const nobody = `No named player has ${bySkill ? "finished a game" : "won"} here yet.`;
  const size = total ? `${count(total, "player")}.` : nobody;
  const end = ends_at ? ` Ends at midnight UTC, which is ${dateTime(ends_at)} your time.` : "";
  return (me ? `Your rank is ${number(me.rank)} of ${size}` : size) + end;
}
