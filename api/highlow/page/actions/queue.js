// Jobs run one at a time, so that a late answer never draws over a newer one.

import { Trouble } from "../api.js";
import { isStoredToken, state, update } from "../state.js";
import { sync } from "./sync.js";
import { explain, warn } from "./trouble.js";

class AccountChanged extends Trouble {}

let queue = Promise.resolve();
let refreshIsDue = false;

// Does what the player asked for, unless their last request is still on its way.
export function act(action) {
  if (state.busy) return;
  const { token, trouble } = state;
  update({ busy: true, trouble: null, note: null });
  queue = queue.then(async () => {
    try {
      requireAccount(token);
      await action();
      if (trouble && action !== sync) refresh(); // The same failure may have left a panel empty.
    } catch (error) {
      if (error instanceof AccountChanged) refresh().then(() => warn(error.message));
      else explain(error);
    }
    update({ busy: false });
  });
}

// What was asked for as one player is never done as another.
export function requireAccount(token) {
  if (isStoredToken(token)) return;
  throw new AccountChanged("Another tab has changed who is playing, so that was not done.");
}

// Another tab or device may have played on or changed the account. But a proxy's password prompt
// hands the focus back too, and to ask again then would prompt without end.
export function catchUp() {
  if (!state.trouble?.halts) refresh();
}

export function refresh() {
  if (refreshIsDue) return queue;
  refreshIsDue = true;
  queue = queue.then(() => {
    refreshIsDue = false;
    return sync().catch(explain);
  });
  return queue;
}
