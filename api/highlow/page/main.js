// What each click and key does. The server holds every rule; the page only asks and draws.

import { Refusal, recall, remember, request, Unreachable } from "./api.js";
import { byId, capitalize, write } from "./dom.js";
import { drawGame, drawMenu, say } from "./game.js";
import { showReview } from "./review.js";
import { showScores } from "./scores.js";

let me = null;
let game = null;
let queue = Promise.resolve();

// Actions run one at a time, so that a late answer never draws over a newer one.
function act(action) {
  queue = queue.then(async () => {
    byId("trouble").hidden = true;
    try {
      await action();
    } catch (error) {
      explain(error, action);
    }
  });
}

function warn(text, retry) {
  byId("trouble").hidden = false;
  write({ "trouble-text": text });
  Object.assign(byId("retry"), { hidden: !retry, onclick: () => act(retry) });
}

// Any action may be tried again: a guess or a hint sent twice counts once.
function explain(error, action) {
  if (error instanceof Unreachable) {
    warn("The connection was lost. Your game is safe on the server.", action);
  } else if (error.code === "invalid_token") {
    setPlayer(null);
    act(() =>
      load().then(() => warn("This server no longer knows your name, so you are a guest.")),
    );
  } else if (error.code === "game_over" || error.code === "game_not_found") {
    act(load); // Another tab has ended it, or it was pruned.
  } else if (error instanceof Refusal) {
    warn(error.message, action);
  } else {
    reportError(error);
  }
}

function setPlayer(player) {
  me = player;
  if (!player) remember("token", null);
  write({ who: player?.name ?? "a guest" });
  byId("name").value = player?.name ?? "";
}

async function load() {
  const { items } = await request("GET", "difficulties");
  drawMenu(items, start);
  byId("board-level").replaceChildren(
    ...items.map(({ difficulty }) => new Option(capitalize(difficulty), difficulty)),
  );
  const linked = location.hash.match(/^#game=([\w-]+)$/)?.[1];
  const id = linked ?? recall("game");
  try {
    if (recall("token")) setPlayer(await request("GET", "players/me"));
    const found = id && (await request("GET", `games/${id}`));
    if (linked || found?.status === "in_progress") return await open(found);
  } catch (error) {
    if (error.code !== "game_not_found") throw error;
    if (id === recall("game")) remember("game", null);
    warn("That game is not on this server. Start a new one.");
  }
  showMenu();
  await showScores(me);
}

function showMenu() {
  game = null;
  history.replaceState(null, "", location.pathname);
  byId("menu").hidden = false;
  byId("game").hidden = byId("review").hidden = true;
}

async function open(found) {
  history.replaceState(null, "", `#game=${found.id}`);
  if (found.difficulty !== "custom") byId("board-level").value = found.difficulty;
  byId("guess").value = "";
  const othersGame = found.player && found.player.id !== me?.id;
  say(othersGame ? `This is ${found.player.name}'s game.` : "");
  await show(found);
  if (found.status === "in_progress") await showScores(me);
}

async function show(next) {
  game = next;
  const playing = game.status === "in_progress";
  const canMove = playing && (!game.player || game.player.id === me?.id);
  if (canMove && recall("game") !== game.id) {
    remember("game", game.id);
    remember("commitment", game.commitment);
  }
  byId("menu").hidden = byId("review").hidden = true;
  byId("game").hidden = false;
  drawGame(game, canMove);
  byId(canMove ? "guess" : "headline").focus();
  if (!playing) await Promise.all([showReview(game), showScores(me)]);
}

function start(settings) {
  const before = game;
  act(async () => {
    // The second click of a double click finds a new game there already.
    if (game === before) await open(await request("POST", "games", settings));
  });
}

function move(route, body, tell) {
  const path = `games/${game.id}/${route}`;
  act(async () => {
    const answer = await request("POST", path, body);
    tell(answer);
    await show(answer.game ?? answer);
  });
}

byId("controls").onsubmit = (event) => {
  event.preventDefault();
  const input = byId("guess");
  if (!input.validity.valid) {
    input.select();
    return say(
      `Enter a whole number from ${game.min} to ${game.max}. That cost nothing.`,
      "hinted",
    );
  }
  move("guesses", { guess: input.valueAsNumber }, (answer) => {
    if (input.valueAsNumber === answer.guess) input.value = "";
    const praise = answer.personal_best ? " That is your best!" : "";
    say(
      answer.message + (answer.server_best ? " That is the server's record!" : praise),
      answer.result,
    );
  });
};

byId("hint").onclick = () =>
  move("hints", { hint_number: game.hints.length + 1 }, (hint) => say(hint.message, "hinted"));

byId("give-up").onclick = () => move("give-up", undefined, () => say(""));

byId("again").onclick = () => {
  const { difficulty, min, max, max_attempts } = game;
  start({ difficulty, min, max, max_attempts });
};

byId("to-menu").onclick = () =>
  act(() => {
    showMenu();
    byId("menu-title").focus();
  });

byId("name-form").onsubmit = (event) => {
  event.preventDefault();
  const body = { name: byId("name").value };
  act(async () => {
    try {
      const player = await (me
        ? request("PATCH", "players/me", body)
        : request("POST", "players", body));
      if (player.token) remember("token", player.token);
      write({ "name-note": me ? "Saved." : "Saved. Games that you start from now on are yours." });
      setPlayer(player);
    } catch (error) {
      if (error.code !== "name_taken" && error.code !== "invalid_request") throw error;
      return write({ "name-note": error.message });
    }
    await showScores(me);
  });
};

byId("board-level").onchange = byId("period").onchange = () => act(() => showScores(me));
window.onhashchange = () => act(load);
act(load);
