// Checking that a finished game's number is the one that the server committed to.

import { keptOf } from "../facts.js";

export async function checkCommitment(state, game) {
  if (!crypto.subtle) return "unchecked";
  // Only a commitment seen before the end proves anything, so prefer the one kept from then.
  const early = keptOf(state, game)?.commitment;
  const bytes = new TextEncoder().encode(`${game.secret}:${game.nonce}`);
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  const hex = Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
  if (hex !== (early ?? game.commitment)) return "broken";
  return early ? "unchanged" : "matching";
}
