// Requests to the server, and the ways in which they fail.

import { state } from "./state.js";

// A failure whose message is written for the player.
export class Trouble extends Error {}

export class Refusal extends Trouble {
  constructor({ code, detail, errors: [first] }, sent) {
    // The page shows numbers with commas, so people type them too.
    const hasCommas = first?.code === "wrong_type" && /\d,\d/.test(sent?.[first.field]);
    super(hasCommas ? "Must be a whole number, without commas." : (first?.detail ?? detail));
    this.code = code;
    this.field = first?.field;
  }
}

// A proxy's login and the game's are in each other's way.
export class ProxyClash extends Trouble {}

const LOST = "The server cannot be reached. Your games are safe there.";
const PROXY_REFUSES =
  "A proxy in front of this server wants a login of its own. Reload the page. If this stays, the " +
  "proxy does not let a player's token through: tell its operator, or sign out to play as a guest.";
const PROXY_INTRUDES =
  "A proxy passes its own login (Basic authentication) on to this server, which takes it for " +
  "a wrong token. Ask its operator to send on only Bearer headers.";

// `path` has no leading slash, so that it stays under the page's prefix.
export async function request(method, path, options = {}) {
  const { body, token = state.refused ? null : state.token, patient = false } = options;
  const response = await fetch(path, {
    method,
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    credentials: token && (await isBehindPassword()) ? "omit" : "same-origin",
    body: body && JSON.stringify(body),
    signal: patient ? null : AbortSignal.timeout(15_000),
  }).catch(() => null);
  if (response?.status === 204) return null;
  const answer = await response?.json().catch(() => null);
  if (answer && response.ok) return answer;
  if (!answer?.code || !answer.errors) {
    throw response?.status === 401 ? new ProxyClash(PROXY_REFUSES) : new Trouble(LOST);
  }
  if (answer.code === "invalid_token") {
    if (!token) throw new ProxyClash(PROXY_INTRUDES);
    // A proxy may have replaced the token with its own login. If so, a guest is refused too.
    await request("GET", "leaderboards/easy", { token: null });
  }
  throw new Refusal(answer, body);
}

// A token takes the place of a proxy's password, so the browser would ask for that without end.
// Omitting credentials stops it, but is only for such a proxy: others need their cookies.
let behindPassword;

async function isBehindPassword() {
  behindPassword ??= await fetch("difficulties", {
    credentials: "omit",
    signal: AbortSignal.timeout(15_000),
  }).then(
    ({ headers }) => /^Basic/i.test(headers.get("WWW-Authenticate")),
    () => undefined,
  );
  return behindPassword;
}

// The first `wanted` items of a list that pass `test`, and whether the list goes on.
export async function requestList(path, query, wanted, test = () => true) {
  const items = [];
  let page;
  do {
    const asked = { limit: Math.min(wanted, 100), cursor: page?.next_cursor ?? "", ...query };
    page = await request("GET", `${path}?${new URLSearchParams(asked)}`);
    items.push(...page.items.filter(test));
  } while (page.next_cursor && items.length < wanted);
  const hasMore = !!page.next_cursor || items.length > wanted;
  return { ...page, items: items.slice(0, wanted), hasMore };
}

export async function findGame(id) {
  try {
    return await request("GET", `games/${id}`, { token: null });
  } catch (error) {
    if (error.code === "game_not_found") return null;
    throw error;
  }
}
