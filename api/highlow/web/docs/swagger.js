// Swagger keeps what a person would otherwise copy from one answer into the next request.

const GAME_KEY = `highlow:${location.pathname}:game`;
const SIGN_UP_AGAIN =
  "You are signed in, and signing up again makes this page forget your token. " +
  "It is the only way back to that player, so copy it first. Sign up as someone new?";

ui.getConfigs().responseInterceptor = (response) => {
  const body = (response.ok && response.body) || {};
  if (body.token) {
    const schema = ui.specSelectors.securityDefinitions().get("token");
    const token = { name: "token", schema, value: body.token };
    ui.authActions.authorizeWithPersistOption({ token });
  }
  // Only removing oneself is answered with no content. The dead token would be refused everywhere.
  if (response.status === 204) ui.authActions.logoutWithPersistOption(["token"]);
  // Starting a game or moving in one sets the id. Reading one does not.
  const game = /\/(guesses|hints)$/.test(response.url) ? body.game : body;
  if (game?.commitment && /\/(games|daily|guesses|hints|give-up)$/.test(response.url)) {
    localStorage.setItem(GAME_KEY, game.id);
    fillInGame();
  }
  return response;
};

ui.getConfigs().onComplete = fillInGame;

function fillInGame() {
  const id = localStorage.getItem(GAME_KEY);
  for (const { path, method } of ui.specSelectors.operations().toJS()) {
    if (!id || !path.includes("{game_id}")) continue;
    // Swagger stores a value in one place until its route is opened, and in another from then on.
    ui.specActions.changeParam([path, method], "game_id", "path", id);
    const opened = ui.specSelectors.specResolvedSubtree(["paths", path, method]);
    if (opened)
      ui.specActions.changeParamByIdentity([path, method], opened.getIn(["parameters", 0]), id);
  }
}

// Swagger reads its stored token only once, but another tab may replace it.
function followStoredToken() {
  const authorized = JSON.parse(localStorage.getItem("authorized")) ?? {};
  ui.authActions.restoreAuthorization({ authorized });
}

function askBeforeSigningUp(event) {
  if (!event.target.closest("[id$=create_player] .execute")) return;
  const token = ui.authSelectors.authorized().getIn(["token", "value"]);
  if (token && prompt(SIGN_UP_AGAIN, token) === null) event.stopPropagation();
}

for (const type of ["storage", "pageshow"]) addEventListener(type, followStoredToken);
addEventListener("click", askBeforeSigningUp, { capture: true });
