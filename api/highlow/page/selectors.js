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

export const showsStandings = ({ screen, game }) => screen === "menu" || !!game?.day;

// The player's daily game whose points the card gives: the open one, or else today's.
export function finishedDaily(state) {
  const game = state.game ?? state.daily?.game;
  return game?.day && game.player && isMine(state, game) && isOver(game) ? game : null;
}

// A dialog stays open until what it asks about is gone.
export function openDialog(state) {
  const needs = { giveUp: canMove(state), replace: state.player, remove: state.player };
  return state.dialog in needs && !needs[state.dialog] ? null : state.dialog;
}
