// Makes Swagger carry the token and the game's id from one response into the next request, so that
// nobody has to copy them. `ui` is the Swagger UI object that the page has already created.

// ---- Storage

// Several mounts can share an origin, so Swagger's own storage, under one key, will not do.
const PREFIX = `highlow:${location.pathname.replace(/\/$/, "")}:`;

// A browser may block storage. Then the token and the game last until a reload.
function unlessBlocked(useStorage) {
  try {
    return useStorage();
  } catch {}
}

// ---- The token

const apiUrl = (path) => ui.specSelectors.url().replace(/\/openapi\.json$/, path);
const bearer = (token) => `Bearer ${token}`;
const pastedToken = () => ui.authSelectors.authorized().getIn(["token", "value"]) ?? "";
const currentToken = () => cleanToken(pastedToken());

// Copying can add curly quotes or invisible characters, which a browser will not put in a header.
// Text that holds no token is still sent, so that the server can say what is wrong with it.
function cleanToken(pasted) {
  const visible = pasted.replace(/\p{Default_Ignorable_Code_Point}/gu, "");
  return visible.match(/hl_[\w-]+/)?.[0] ?? pasted.replace(/[^ -~]/g, "?");
}

function authorize(value) {
  const schema = ui.specSelectors.securityDefinitions().get("token");
  if (value) ui.authActions.authorize({ token: { name: "token", schema, value } });
  else ui.authActions.logout(["token"]);
}

// A slow response must not undo a logout or a sign-up that happened while it was on its way.
function changeToken({ from, to }) {
  if (currentToken() === from) authorize(to);
}

function fetchWithToken(token, method, path, body) {
  const headers = { Authorization: bearer(token) };
  return fetch(apiUrl(path), { method, headers, body, signal: AbortSignal.timeout(15_000) });
}

// Keeps Swagger's token and the stored one the same, whichever tab changes it.
function shareTokenBetweenTabs() {
  let shared = "";
  const readStoredToken = () =>
    unlessBlocked(() => {
      const stored = localStorage.getItem(`${PREFIX}token`);
      if ((stored ?? "") === shared) return;
      shared = stored ?? "";
      authorize(shared);
      // Signing out of the play page removes the entry. Swagger's logout would leave the token in
      // its open form and in the requests that it shows, and a reload leaves it nowhere.
      if (stored === null) location.reload();
    });
  readStoredToken();
  for (const type of ["storage", "pageshow"]) addEventListener(type, readStoredToken);
  ui.getStore().subscribe(() => {
    if (currentToken() === shared) return;
    shared = currentToken();
    unlessBlocked(() => localStorage.setItem(`${PREFIX}token`, shared));
    forgetReplacement();
  });
}

// Release 1.3 stored the token under Swagger's own key. A token found there may belong to another
// mount, so it is used only if this server accepts it.
async function adoptOldToken() {
  const old = unlessBlocked(() => JSON.parse(localStorage.getItem("authorized")).token.value);
  if (currentToken() || !old?.includes("hl_")) return;
  const response = await fetchWithToken(cleanToken(old), "GET", "/players/me");
  if (!response.ok || currentToken()) return;
  authorize(old);
  localStorage.removeItem("authorized");
}

// ---- Replacing the token
//
// If the response to a replacement is lost, only the same request can fetch the new token. So the
// request is stored before it is sent, as {token, key, bodies}, and kept until the token changes.
// `key` is the idempotency key that this page made. `bodies` has every body that was sent, because
// a user may also type keys of their own, and any one of them may have reached the server.

const WAS_REPLACED = "Your token was replaced, and this is the new one.";

let replacementInMemory = null; // This is needed only if storage is blocked.

function findReplacement(token) {
  const stored = unlessBlocked(() => JSON.parse(localStorage.getItem(`${PREFIX}replacing`)));
  return [stored, replacementInMemory].find((replacement) => replacement?.token === token);
}

// Otherwise the old token and its key would give the next user of this browser the new token.
function forgetReplacement() {
  replacementInMemory = null;
  unlessBlocked(() => localStorage.removeItem(`${PREFIX}replacing`));
}

// `crypto.randomUUID` is missing on plain HTTP.
function randomKey() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

// Any other body is sent as it was typed, so that the server can accept it or explain its mistake.
const hasNoKey = (body) => /^\s*(\{\s*("idempotency_key"\s*:\s*""\s*)?\}\s*)?$/.test(body);

// Stores the replacement, and returns the body to send.
function storeReplacement(token, typedBody = "") {
  const { key, bodies } = findReplacement(token) ?? { key: randomKey(), bodies: [] };
  const body = hasNoKey(typedBody) ? JSON.stringify({ idempotency_key: key }) : typedBody;
  replacementInMemory = { token, key, bodies: [...new Set([...bodies, body])] };
  const json = JSON.stringify(replacementInMemory);
  unlessBlocked(() => localStorage.setItem(`${PREFIX}replacing`, json));
  return body;
}

// Finds out what became of a token's stored replacement. The outcome is one of:
//   "valid"     The token still works, or no replacement of it is stored.
//   "replaced"  The replacement was made. `response` holds the new token.
//   "rejected"  The token does not work, for some other reason.
//   "unknown"   The server could not be asked.
// The replacement is retried only once the token is rejected, when a retry can change nothing. So a
// replacement that never reached the server is never made later.
async function checkReplacement(token) {
  const replacement = findReplacement(token);
  if (!replacement) return { outcome: "valid" };
  try {
    const profile = await fetchWithToken(token, "GET", "/players/me");
    if (profile.ok) return { outcome: "valid" };
    if ((await profile.json()).code !== "invalid_token") return { outcome: "unknown" };
    for (const body of replacement.bodies) {
      const response = await fetchWithToken(token, "POST", "/players/me/token", body);
      if (response.status >= 500) return { outcome: "unknown" };
      if (!response.ok) continue;
      return { outcome: "replaced", response, newToken: (await response.clone().json()).token };
    }
    return { outcome: "rejected" };
  } catch {
    return { outcome: "unknown" };
  }
}

// Takes the new token if the current one turns out to be replaced, and shows it to be copied.
async function collectNewToken() {
  const token = currentToken();
  const { newToken } = await checkReplacement(token);
  if (!newToken || currentToken() !== token) return;
  authorize(newToken);
  prompt(`${WAS_REPLACED} The old one no longer works, so copy it.`, newToken);
}

function prepareReplacement(request, token) {
  request.body = storeReplacement(token, request.body);
  // Swagger shows what `userFetch` returns. After a failure, that is the retry if one succeeds.
  request.userFetch = async (url, options) => {
    const sending = fetch(url, options);
    const response = await sending.catch(() => null);
    return response?.ok ? response : ((await checkReplacement(token)).response ?? sending);
  };
}

// ---- Asking before the token is lost

const ONLY_WAY_BACK = "It is the only way back to that player, so copy it first.";
const QUESTIONS = {
  "[id$=-create_player] .execute": {
    warning: (who) =>
      `Signing up again makes this page forget the token of ${who}. ${ONLY_WAY_BACK}`,
    question: "Sign up as someone new?",
  },
  "[aria-label='Remove authorization']": {
    warning: (who) => `Logging out makes this page forget the token of ${who}. ${ONLY_WAY_BACK}`,
    question: "Log out?",
  },
  "[id$=-delete_me] .execute": {
    warning: (who) => `This removes ${who}, for good.`,
    question: "Remove them?",
  },
};

// Another tab may have changed the token, so the player on the screen need not be its owner.
async function describePlayer(token) {
  const profile = await fetchWithToken(token, "GET", "/players/me")
    .then((response) => response.json())
    .catch(() => null);
  return profile?.name ? `the player "${profile.name}"` : "a player whose name could not be loaded";
}

async function confirmLosingToken({ warning, question }) {
  const token = currentToken();
  const { outcome, newToken } = await checkReplacement(token);
  if (newToken) changeToken({ from: token, to: newToken });
  const who = await describePlayer(newToken ?? token);
  if (currentToken() !== (newToken ?? token)) return false; // Another tab has changed the token.
  if (outcome === "unknown") {
    alert(
      "Your token may have been replaced, and the server cannot be reached to find out. " +
        "Nothing was done, so that you do not lose your account. Try again in a moment.",
    );
    return false;
  }
  const explanation = {
    valid: warning(who),
    replaced: `${WAS_REPLACED} ${warning(who)}`,
    rejected: "The server no longer accepts this token.",
  }[outcome];
  return prompt(`${explanation} ${question}`, currentToken()) !== null;
}

let isClickConfirmed = false;

// The question may have to wait for the server. So the click is stopped, and repeated on a yes.
async function askBeforeLosingToken(event) {
  const selector = Object.keys(QUESTIONS).find((candidate) => event.target.closest(candidate));
  if (!selector || !currentToken() || isClickConfirmed) return;
  const button = event.target.closest(selector);
  event.preventDefault();
  event.stopPropagation();
  // A browser ignores `click()` while it is still handling a key press on the same button.
  await new Promise((resolve) => setTimeout(resolve));
  if (!(await confirmLosingToken(QUESTIONS[selector]))) return;
  isClickConfirmed = true;
  button.click();
  isClickConfirmed = false;
}

// ---- The game

let currentGameId = "";

// Each tab keeps its own game. A new tab starts from the one that was last played in any tab.
function setGame(id, storageNames = ["sessionStorage", "localStorage"]) {
  currentGameId = id;
  for (const name of storageNames) unlessBlocked(() => window[name].setItem(`${PREFIX}game`, id));
  for (const { path, method } of ui.specSelectors.operations().toJS()) {
    if (!id || !path.startsWith("/games/{game_id}")) continue;
    // Swagger stores a value in one place until its route is opened, and in another from then on.
    ui.specActions.changeParam([path, method], "game_id", "path", id);
    const opened = ui.specSelectors.specResolvedSubtree(["paths", path, method]);
    const parameter = opened?.get("parameters")?.find((known) => known.get("name") === "game_id");
    if (parameter) ui.specActions.changeParamByIdentity([path, method], parameter, id);
  }
}

function restoreGame() {
  const gameIn = (name) => unlessBlocked(() => window[name].getItem(`${PREFIX}game`));
  setGame(gameIn("sessionStorage") ?? gameIn("localStorage") ?? "", ["sessionStorage"]);
}

// ---- Requests and responses

// Returns the method, and the path without a mount's prefix, such as "POST /games".
function routeOf({ method, url }) {
  const pathOf = (address) => decodeURIComponent(new URL(address, location.href).pathname);
  return `${method} ${pathOf(url).replace(pathOf(apiUrl("/")), "/")}`;
}

let startsSent = 0;
let newestStartReceived = 0;

// Returns the function that takes the token or the game's id from a route's successful response.
// Responses can arrive out of order, so it compares the page with how it was at the request.
function successHandler(route) {
  const [tokenAtRequest, gameAtRequest] = [currentToken(), currentGameId];
  if (route === "POST /players" || route === "POST /players/me/token") {
    return (player) => changeToken({ from: tokenAtRequest, to: player.token });
  }
  if (route === "DELETE /players/me") return () => changeToken({ from: tokenAtRequest, to: null });
  if (route === "POST /games" || route === "POST /daily") {
    const start = ++startsSent;
    return (game) => {
      newestStartReceived = Math.max(newestStartReceived, start);
      if (start === newestStartReceived) setGame(game.id);
    };
  }
  if (/^POST \/games\/[^/]+\/(guesses|hints|give-up)$/.test(route)) {
    return (result) => {
      if (currentGameId === gameAtRequest) setGame((result.game ?? result).id);
    };
  }
  return () => {};
}

ui.getConfigs().requestInterceptor = async (request) => {
  if (request.loadSpec) return request;
  const route = routeOf(request);
  // A route that was added to the app may use this header for a login of its own.
  if (request.headers.Authorization === bearer(pastedToken())) {
    if (route === "POST /players/me/token") prepareReplacement(request, currentToken());
    else await collectNewToken();
    request.headers.Authorization = bearer(currentToken());
  }
  const onSuccess = successHandler(route);
  request.responseInterceptor = (response) => {
    if (response.ok) onSuccess(response.body);
    return response;
  };
  return request;
};

ui.getConfigs().onComplete = () => {
  restoreGame();
  shareTokenBetweenTabs();
  adoptOldToken();
  collectNewToken();
};

addEventListener("click", askBeforeLosingToken, { capture: true });
