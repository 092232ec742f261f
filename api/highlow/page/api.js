// Requests, and what the browser remembers between visits.

export class Refusal extends Error {
  constructor(problem) {
    super(problem.errors.length === 1 ? problem.errors[0].detail : problem.detail);
    this.code = problem.code;
  }
}

export class Unreachable extends Error {}

// Several servers can share an origin under different prefixes.
const prefix = `highlow:${location.pathname}:`;
const thisVisit = new Map();

export function recall(key) {
  try {
    return localStorage.getItem(prefix + key);
  } catch {
    return thisVisit.get(key) ?? null;
  }
}

export function remember(key, value) {
  try {
    if (value === null) localStorage.removeItem(prefix + key);
    else localStorage.setItem(prefix + key, value);
  } catch {
    thisVisit.set(key, value); // The browser allows no storage.
  }
}

// `path` has no leading slash, so that it stays under the page's prefix.
export async function request(method, path, body) {
  const token = recall("token");
  let response, answer;
  try {
    response = await fetch(path, {
      method,
      headers: token ? { Authorization: `Bearer ${token}` } : {},
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(15_000),
    });
    answer = await response.json();
  } catch {
    throw new Unreachable();
  }
  if (response.ok) return answer;
  throw answer?.code ? new Refusal(answer) : new Unreachable();
}
