// Derives values from the state and from a game.

export const CALENDAR_DAYS = 28;

export const isOver = (game) => game.status !== "in_progress";
export const isRanked = (game) => game.difficulty !== "custom";
export const moveCount = (game) => game.guesses.length + game.hints.length;

export const storedGame = ({ storedGames }, game) => storedGames.find(({ id }) => id === game.id);
export const isForFriend = (state, game) => !!storedGame(state, game)?.forFriend;
export const statsAt = ({ stats }, difficulty) => stats?.find((it) => it.difficulty === difficulty);

export function isMine(state, game) {
  return game.player ? game.player.id === state.player?.id : !!storedGame(state, game);
}

export function canMove(state, game = state.game) {
  return !!game && !isOver(game) && (game.player ? isMine(state, game) : !isForFriend(state, game));
}

export function countsForSkill(state, game) {
  return isRanked(game) && !!game.player && isMine(state, game);
}

// Gives the device's own date in ISO form. `toISOString` alone would give the date in UTC.
export function localDay(now = new Date()) {
  return new Date(now - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

export function daysBefore(day, count) {
  return new Date(Date.parse(day) - count * 86_400_000).toISOString().slice(0, 10);
}

// Counts the days won since the last one lost or missed. The server's own count stops at an
// earlier day's unfinished game, but that `overdue` game can still be won.
export function openStreak({ day, games }) {
  const byDay = new Map(games.map((game) => [game.day, game]));
  let streak = { days: 0 };
  let overdue;
  for (let ago = byDay.has(day) ? 0 : 1; ; ago++) {
    const game = byDay.get(daysBefore(day, ago));
    if (game?.status === "won") streak = { days: streak.days + 1, overdue };
    else if (!game || isOver(game)) return streak;
    else if (ago) overdue ??= game;
  }
}
