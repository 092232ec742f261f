// Who is playing, and what they can do about it.

import { byId, changed, fill, reveal } from "./dom.js";

export function drawAccount({ token, refused, player, name }) {
  const isGuest = !token || refused;
  fill({ who: isGuest ? "a guest" : (player?.name ?? name ?? "…") });
  reveal({
    // A new name would overwrite a token that is only set aside.
    "sign-up": !token,
    "sign-in": isGuest,
    refused,
    account: token,
    rename: player,
    replace: player,
    remove: player,
  });
  if (changed("name", player?.name)) byId("new-name").value = player?.name ?? "";
  if (changed("has a token", !!token)) {
    byId("name").value = "";
    byId("account").open = false;
  }
}
