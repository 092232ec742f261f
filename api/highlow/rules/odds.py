"""The odds of perfect play, as formulas that suit any range. `attempts=None` is no limit."""


def winnable(count: int, attempts: int | None) -> int:
    """How many of `count` numbers perfect play finds: a guess tests one and splits the rest."""
    return count if attempts is None else min(count, 2**attempts - 1)


def win_chance(numbers: range, attempts: int | None) -> float:
    return winnable(len(numbers), attempts) / len(numbers)


def halving_cost(count: int) -> int:
    """The guesses that halving spends to find each of `count` numbers, added up."""
    # Halving finds one number with its first guess, two with its second, four with its third, and
    # so on. Charge every number the most guesses, and take off what the earlier finds save.
    most_guesses = count.bit_length()
    saved: int = 2**most_guesses - 1 - most_guesses
    return count * most_guesses - saved


def best_guesses(numbers: range, attempts: int | None) -> range:
    """The guesses that win most often, and of those the ones that win soonest.

    They are the numbers that leave at least `margin` others on each side. For 1 to 100 with no
    limit, `power` is 64 and `margin` is 36, so they are 37 to 64.
    """
    wins = winnable(len(numbers), attempts)
    power = 2 ** (wins.bit_length() - 1)  # This is the largest power of two up to `wins`.
    # With fewer numbers, this side would leave some of its quick wins unused.
    uses_quick_wins = power // 2 - 1
    # With fewer numbers here, the other side would have too many, and need an extra guess.
    spares_other_side = wins - power
    margin = max(uses_quick_wins, spares_other_side)
    return numbers[margin : len(numbers) - margin]
