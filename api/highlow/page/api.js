// Sends requests to the API, and turns each kind of failure into an error.

import { localDay } from "./selectors.js";
import { state } from "./state.js";

// A request failed. The message is written for the player.
export class RequestError extends Error {
  // This is true if the request was a change, and the server may have made it all the same.
  mayHaveSucceeded = false;
}

// The API responded with a problem document.
export class ApiError extends RequestError {
  constructor({ code, detail, errors: [fieldError] }) {
    super(fieldError?.detail ?? detail);
    this.code = code;
    this.field = fieldError?.field;
  }
}

// A proxy's login uses the Authorization header, which the player's token needs too.
export class ProxyAuthError extends RequestError {}

export const TIMEOUT_MS = 15_000;
const MAX_PAGE_SIZE = 100;
const NO_RESPONSE = "No response came from the server.";
const PROXY_REJECTS_TOKEN =
  "A proxy in front of this server wants a login of its own. Reload the page. If this stays, the " +
  "proxy does not let a player's token through: tell its operator, or sign out to play as a guest.";
const PROXY_FORWARDS_LOGIN =
  "A proxy passes its own login (Basic authentication) on to this server, which takes it for " +
  "a wrong token. Ask its operator to send on only Bearer headers.";

export const isInvalidToken = (error) => error.code === "invalid_token";

// Returns the response's JSON. `path` has no leading slash, so that it stays under the page's
// prefix. The player's token is sent unless `token` gives another, or null for none.
export async function request(method, path, options = {}) {
  const { body, token = state.tokenRejected ? null : state.token } = options;
  const response = await fetch(path, {
    method,
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    credentials: token && (await isBehindBasicAuth()) ? "omit" : "same-origin",
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => null);
  if (response?.status === 204) return null;
  const json = await response?.json().catch(() => null);
  if (json && response.ok) return json;
  const error = await toError(response, json, token);
  const isClientError = response?.status >= 400 && response.status < 500;
  error.mayHaveSucceeded = method !== "GET" && !isClientError;
  throw error;
}

async function toError(response, problem, token) {
  const isFromApi = problem?.code && problem.errors;
  if (!isFromApi) {
    if (response?.status === 401) return new ProxyAuthError(PROXY_REJECTS_TOKEN);
    return new RequestError(NO_RESPONSE);
  }
  if (isInvalidToken(problem)) {
    if (!token) return new ProxyAuthError(PROXY_FORWARDS_LOGIN);
    // A proxy may have replaced the token with its own login. If so, this request with no token
    // gets a 401 too, and throws the error above.
    await request("GET", "leaderboards/easy", { token: null });
  }
  return new ApiError(problem);
}

// Behind Basic authentication a token replaces the password, so the browser would prompt forever.
// Omitting credentials prevents that. It is done only there, since other proxies need cookies.
let behindBasicAuth;

async function isBehindBasicAuth() {
  behindBasicAuth ??= await fetch("difficulties", {
    credentials: "omit",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).then(
    ({ headers }) => /^Basic/i.test(headers.get("WWW-Authenticate")),
    () => undefined,
  );
  return behindBasicAuth;
}

// Follows a list's cursors until `limit` items have passed `filter`.
export async function requestList(path, query, limit, filter = () => true) {
  const items = [];
  let page;
  do {
    const params = new URLSearchParams({
      limit: Math.min(limit, MAX_PAGE_SIZE),
      cursor: page?.next_cursor ?? "",
      ...query,
    });
    page = await request("GET", `${path}?${params}`);
    items.push(...page.items.filter(filter));
  } while (page.next_cursor && items.length < limit);
  const hasMore = !!page.next_cursor || items.length > limit;
  return { ...page, items: items.slice(0, limit), hasMore };
}

// Reads something that needs no token, and returns null if it does not exist.
async function find(path, notFoundCode) {
  try {
    return await request("GET", path, { token: null });
  } catch (error) {
    if (error.code === notFoundCode) return null;
    throw error;
  }
}

export const findGame = (id) => find(`games/${id}`, "game_not_found");

export async function findPlayer(id) {
  return (await find(`players/${id}/stats`, "player_not_found"))?.player;
}

// Reads today's daily game, with the caller's own game for it if there is one.
export async function findDaily() {
  const daily = await request("GET", `daily?day=${localDay()}`).catch(async (error) => {
    if (error.code !== "invalid_request") throw error;
    // The device's date is not today anywhere, so the server chooses the day.
    return { ...(await request("GET", "daily")), isClockWrong: true };
  });
  // The server cannot recognise a guest, so only this browser knows their game.
  const isGuest = daily.streak === null;
  const guestGame = state.storedGames.find(({ day, owned }) => day === daily.day && !owned);
  return isGuest && guestGame ? { ...daily, game: await findGame(guestGame.id) } : daily;
}
