// What follows from the state and from a game. Nothing here is stored.

export const isOver = (game) => game.status !== "in_progress";
export const isRanked = (game) => game.difficulty !== "custom";
export const movesIn = (game) => game.guesses.length + game.hints.length;

export const keptOf = ({ kept }, game) => kept.find(({ id }) => id === game.id);
export const isForFriend = (state, game) => !!keptOf(state, game)?.forFriend;
export const statsAt = ({ stats }, level) => stats?.find(({ difficulty }) => difficulty === level);

export function isMine(state, game) {
  return game.player ? game.player.id === state.player?.id : !!keptOf(state, game);
}

export function canMove(state, game = state.game) {
  return !!game && !isOver(game) && (game.player ? isMine(state, game) : !isForFriend(state, game));
}

export function countsForSkill(state, game) {
  return isRanked(game) && !!game.player && isMine(state, game);
}
