// Keeps a spare copy of the token in a cookie, because Safari erases `localStorage` after a week
// without use. Scripts cannot see the cookie, so the server's `spare-token` route handles it.
// That route stores a copy only over HTTPS.

import { TIMEOUT_MS } from "../api.js";
import { reloadStorage, state, storeAccount } from "../state.js";

// A parent app may block the route, and a proxy may remove the `Origin` header that it needs.
const BLOCKED_STATUSES = [403, 404, 405, 422];

let isRouteBlocked; // This is undefined until a response has shown whether the route works.
let lastSuccess; // This is the last request that worked, so that a refresh does not repeat it.

// Brings the cookie and `localStorage` into step, and returns false if that failed. It never
// throws, because the page works without the copy. The next sync repeats a request that failed.
export async function syncSpareToken() {
  if (isRouteBlocked || !navigator.cookieEnabled) return true;
  const wanted = chooseRequest();
  if (JSON.stringify(wanted) === lastSuccess) return true;
  lastSuccess = undefined;
  try {
    const response = await send(wanted);
    if (BLOCKED_STATUSES.includes(response.status)) isRouteBlocked ??= true;
    if (!response.ok) return !!isRouteBlocked;
    isRouteBlocked = false;
    const spare = wanted.method === "POST" ? await response.json() : null;
    lastSuccess = JSON.stringify(wanted);
    return spare ? restore(spare) : true;
  } catch {
    return false;
  }
}

function chooseRequest() {
  const { token, replacementKey, hasSignedOut } = state;
  // The key is copied too. After a lost response, it is the only way to get the new token.
  if (token) return { method: "PUT", body: { token, idempotency_key: replacementKey } };
  // With no token and no record of a sign-out, the browser may have erased its storage.
  return { method: hasSignedOut ? "DELETE" : "POST" };
}

function send({ method, body }) {
  return fetch("spare-token", {
    method,
    body: body && JSON.stringify(body),
    // Under a proxy's `Referrer-Policy: no-referrer`, some browsers would send `Origin: null`.
    referrerPolicy: "same-origin",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
}

function restore({ token, idempotency_key }) {
  reloadStorage(); // Another tab may have signed in or out meanwhile.
  if (!state.token && !state.hasSignedOut) storeAccount(token, idempotency_key);
  return syncSpareToken();
}
