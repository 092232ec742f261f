// Derives values from the state and from a game.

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
