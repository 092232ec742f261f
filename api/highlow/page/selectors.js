// Derives values from the state and from a game.

export const CALENDAR_DAYS = 28;
const MINUTE_MS = 60_000;
const DAY_MS = 24 * 60 * MINUTE_MS;

export const isOver = (game) => game.status !== "in_progress";
export const isRanked = (game) => game.difficulty !== "custom";
export const moveCount = (game) => game.guesses.length + game.hints.length;

export function hasMoved(before, after) {
  return moveCount(before) !== moveCount(after) || before.status !== after.status;
}

export const storedGame = ({ storedGames }, game) => storedGames.find(({ id }) => id === game.id);
export const isForFriend = (state, game) => !!storedGame(state, game)?.forFriend;

export function statsAt({ stats }, difficulty) {
  return stats?.find((row) => row.difficulty === difficulty);
}

export function isMine(state, game) {
  return game.player ? game.player.id === state.player?.id : !!storedGame(state, game);
}

// Anyone can move in a guest's game, except the browser that chose its number.
export function canMove(state, game = state.game) {
  if (!game || isOver(game)) return false;
  return game.player ? isMine(state, game) : !isForFriend(state, game);
}

export function countsForSkill(state, game) {
  return isRanked(game) && !!game.player && isMine(state, game);
}

// Gives the device's own date in ISO form. `toISOString` alone would give the date in UTC.
export function localDay(now = new Date()) {
  return new Date(now - now.getTimezoneOffset() * MINUTE_MS).toISOString().slice(0, 10);
}

export function daysBefore(day, count) {
  return new Date(Date.parse(day) - count * DAY_MS).toISOString().slice(0, 10);
}

export const showsStandings = ({ screen, game }) => screen === "menu" || !!game?.day;

// The daily game has an awkward range and no spare attempt, so a newcomer sees the plain game first.
export function dailyLeadsMenu({ isDailyLink, storedGames, dailyStats }) {
  return isDailyLink || storedGames.some(({ day }) => day) || dailyStats?.played > 0;
}

// Gives the daily game whose result is shown: the open game, or on the menu today's.
export function finishedDaily(state) {
  const game = state.game ?? state.daily?.game;
  return game?.day && isMine(state, game) && isOver(game) ? game : null;
}

// A finished daily game's result comes with its review, and its height is not known before that.
export function awaitsResult({ game, review, loadError }) {
  return !!game?.day && isOver(game) && review?.game_id !== game.id && !loadError;
}

// A dialog stays open until the game or the account that it asks about is gone.
export function openDialog(state) {
  const { dialog, player } = state;
  if (dialog === "giveUp" && !canMove(state)) return null;
  if ((dialog === "replace" || dialog === "remove") && !player) return null;
  return dialog;
}
