// Swagger keeps what a person would otherwise copy from one answer into the next request.

// Several mounts can share an origin, so Swagger's own storage, under one key, will not do.
const PREFIX = `highlow:${location.pathname.replace(/\/$/, "")}:`;
const KEEP_A_COPY = "It is the only way back to that player, so copy it first.";
const LOSES_THE_TOKEN = {
  "[id$=create_player] .execute": `Signing up again makes this page forget your token. ${KEEP_A_COPY} Sign up as someone new?`,
  "[aria-label='Remove authorization']": `Logging out makes this page forget your token. ${KEEP_A_COPY} Log out?`,
  "[id$=delete_me] .execute": "This removes the player who has this token, for good. Remove them?",
};

// A browser may block storage. Then the token and the game last until a reload.
function unlessBlocked(useStorage) {
  try {
    return useStorage();
  } catch {}
}

const currentToken = () => ui.authSelectors.authorized().getIn(["token", "value"]) ?? "";

function authorize(value) {
  const schema = ui.specSelectors.securityDefinitions().get("token");
  if (value) ui.authActions.authorize({ token: { name: "token", schema, value } });
  else ui.authActions.logout(["token"]);
}

// Keeps Swagger's token and the stored one the same, whichever tab changes it.
function shareToken() {
  let shared = "";
  const follow = () =>
    unlessBlocked(() => {
      const stored = localStorage.getItem(`${PREFIX}token`) ?? "";
      if (stored === shared) return;
      shared = stored;
      authorize(stored);
    });
  follow();
  for (const type of ["storage", "pageshow"]) addEventListener(type, follow);
  ui.getStore().subscribe(() => {
    if (currentToken() === shared) return;
    shared = currentToken();
    unlessBlocked(() => localStorage.setItem(`${PREFIX}token`, shared));
  });
}

// Release 1.3 used Swagger's own key. What is there may be another mount's, so the server is asked.
async function adoptOldToken() {
  const old = unlessBlocked(() => JSON.parse(localStorage.getItem("authorized")).token.value);
  if (currentToken() || !old?.includes("hl_")) return;
  const me = ui.specSelectors.url().replace("openapi.json", "players/me");
  const response = await fetch(me, { headers: { Authorization: `Bearer ${old}` } });
  if (!response.ok || currentToken()) return;
  authorize(old);
  localStorage.removeItem("authorized");
}

// Each tab keeps its own game. A new tab starts from the one that was last played in any.
function setGame(id, areas) {
  for (const area of areas) unlessBlocked(() => window[area].setItem(`${PREFIX}game`, id));
  for (const { path, method } of ui.specSelectors.operations().toJS()) {
    if (!id || !path.includes("{game_id}")) continue;
    // Swagger stores a value in one place until its route is opened, and in another from then on.
    ui.specActions.changeParam([path, method], "game_id", "path", id);
    const opened = ui.specSelectors.specResolvedSubtree(["paths", path, method]);
    if (opened)
      ui.specActions.changeParamByIdentity([path, method], opened.getIn(["parameters", 0]), id);
  }
}

ui.getConfigs().onComplete = () => {
  const gameIn = (area) => unlessBlocked(() => window[area].getItem(`${PREFIX}game`));
  setGame(gameIn("sessionStorage") ?? gameIn("localStorage") ?? "", ["sessionStorage"]);
  shareToken();
  adoptOldToken();
};

ui.getConfigs().responseInterceptor = (response) => {
  const body = (response.ok && response.body) || {};
  if (body.token) authorize(body.token);
  // Only removing oneself is answered with no content. The dead token would be refused everywhere.
  if (response.status === 204) authorize(null);
  // Starting a game or moving in one sets the id. Reading one does not.
  const game = /\/(guesses|hints)$/.test(response.url) ? body.game : body;
  if (game?.commitment && /\/(games|daily|guesses|hints|give-up)$/.test(response.url)) {
    setGame(game.id, ["sessionStorage", "localStorage"]);
  }
  return response;
};

function askBeforeLosingTheToken(event) {
  const asked = Object.entries(LOSES_THE_TOKEN).find(([button]) => event.target.closest(button));
  if (!asked || !currentToken() || prompt(asked[1], currentToken()) !== null) return;
  event.preventDefault();
  event.stopPropagation();
}

addEventListener("click", askBeforeLosingTheToken, { capture: true });
