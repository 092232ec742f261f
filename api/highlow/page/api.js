// Sends requests to the server, and turns each kind of failure into an error.

import { localDay } from "./selectors.js";
import { state } from "./state.js";

// Its message can be shown to the player, and so can its `fate` if the request was a change.
export class RequestError extends Error {}

// The API refused the request with a problem document.
export class ApiError extends RequestError {
  constructor({ code, detail, errors: [first] }) {
    super(first?.detail ?? detail);
    this.code = code;
    this.field = first?.field;
  }
}

// A proxy's login uses the Authorization header, which the player's token needs too.
export class ProxyAuthError extends RequestError {}

const TIMEOUT_MS = 15_000;
const NO_ANSWER = "No answer came from the server.";
export const NOT_DONE = "Your last action was not done.";
const PERHAPS_DONE = "Your last action may or may not have been done.";
const PROXY_REJECTS_TOKEN =
  "A proxy in front of this server wants a login of its own. Reload the page. If this stays, the " +
  "proxy does not let a player's token through: tell its operator, or sign out to play as a guest.";
const PROXY_FORWARDS_LOGIN =
  "A proxy passes its own login (Basic authentication) on to this server, which takes it for " +
  "a wrong token. Ask its operator to send on only Bearer headers.";

// `path` has no leading slash, so that it stays under the page's prefix.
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
  const answer = await response?.json().catch(() => null);
  if (answer && response.ok) return answer;
  const error = await explain(response, answer, token);
  const isRefused = response?.status >= 400 && response.status < 500;
  if (method !== "GET") error.fate = isRefused ? NOT_DONE : PERHAPS_DONE;
  throw error;
}

async function explain(response, answer, token) {
  if (!answer?.code || !answer.errors) {
    if (response?.status === 401) return new ProxyAuthError(PROXY_REJECTS_TOKEN);
    return new RequestError(NO_ANSWER);
  }
  if (answer.code === "invalid_token") {
    if (!token) return new ProxyAuthError(PROXY_FORWARDS_LOGIN);
    // A proxy may have replaced the token with its own login. If so, a guest is refused too.
    await request("GET", "leaderboards/easy", { token: null });
  }
  return new ApiError(answer);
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
    const params = { limit: Math.min(limit, 100), cursor: page?.next_cursor ?? "", ...query };
    page = await request("GET", `${path}?${new URLSearchParams(params)}`);
    items.push(...page.items.filter(filter));
  } while (page.next_cursor && items.length < limit);
  const hasMore = !!page.next_cursor || items.length > limit;
  return { ...page, items: items.slice(0, limit), hasMore };
}

export async function findGame(id) {
  try {
    return await request("GET", `games/${id}`, { token: null });
  } catch (error) {
    if (error.code === "game_not_found") return null;
    throw error;
  }
}

// Reads today's daily game, with the caller's own game for it if there is one.
export async function findDaily() {
  const daily = await request("GET", `daily?day=${localDay()}`).catch(async (error) => {
    if (error.code !== "invalid_request") throw error;
    // The device's date is not today anywhere, so the server chooses the day.
    return { ...(await request("GET", "daily")), isClockWrong: true };
  });
  // The server cannot recognise a guest, so only this browser knows their game.
  const stored = state.storedGames.find(({ day, owned }) => day === daily.day && !owned);
  return daily.streak === null && stored ? { ...daily, game: await findGame(stored.id) } : daily;
}
