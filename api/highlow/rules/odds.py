"""The odds of perfect play, as formulas that suit any range. `attempts=None` is no limit."""


def winnable(count: int, attempts: int | None) -> int:
    """How many of `count` numbers perfect play finds: a guess tests one and splits the rest."""
    return count if attempts is None else min(count, (1 << attempts) - 1)


def win_chance(numbers: range, attempts: int | None) -> float:
    return winnable(len(numbers), attempts) / len(numbers)


def halving_cost(count: int) -> int:
    """The guesses that halving spends to find each of `count` numbers, added up."""
    depth = count.bit_length()
    return (count + 1) * depth - (1 << depth) + 1


def best_guesses(numbers: range, attempts: int | None) -> range:
    """The guesses that win most often, and of those the ones that win soonest.

    For 1 to 100 with no limit, `power` is 64 and `margin` is 36, so they are 37 to 64. After any of
    them, neither side has more than 63 numbers, which six guesses find.
    """
    wins = winnable(len(numbers), attempts)
    power = 1 << (wins.bit_length() - 1)
    # Each side must keep enough numbers to fill its half of the shallowest search tree.
    margin = max(power // 2 - 1, wins - power)
    return numbers[margin : len(numbers) - margin]
