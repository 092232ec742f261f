"""The leaderboards that the `scores` command prints."""

from collections.abc import Callable

from highlow.terminal import daily
from highlow.terminal.client import Client, Json
from highlow.terminal.console import say

_ROWS_SHOWN = 10


def show_ranked_boards(client: Client, difficulty: str) -> None:
    _show_board(
        client.get(f"/leaderboards/{difficulty}/skill", limit=_ROWS_SHOWN),
        title=f"Skill on {difficulty}: how well recent games were played",
        headings=f"{'Skill':>7}",
        format_figures=lambda row: f"{row['skill']:>7}",
    )
    _show_board(
        client.get(f"/leaderboards/{difficulty}", limit=_ROWS_SHOWN),
        title=f"Best scores on {difficulty}: lower is better",
        headings=f"{'Score':>7}",
        format_figures=lambda row: f"{row['score']:>7}",
    )


def show_daily_boards(client: Client) -> None:
    titles = {"day": "Today's daily game", "week": "This week: each player's best five days"}
    day = str(daily.today())
    for period, title in titles.items():
        board = client.get("/leaderboards/daily", period=period, day=day, limit=_ROWS_SHOWN)
        _show_board(
            board,
            title=f"{title} ({'final' if board['final'] else 'so far'})",
            headings=f"{'Points':>7}{'Pace':>8}",
            format_figures=lambda row: f"{row['points']:>7}{daily.format_pace(row):>8}",
        )
    say("", daily.RANKING, wrap=True)


def _show_board(
    board: Json, *, title: str, headings: str, format_figures: Callable[[Json], str]
) -> None:
    """Print the top rows, and the caller's own row wherever it ranks."""
    rows, own_row = board["items"], board["me"]

    def show_row(row: Json) -> None:
        # The name comes last, so that a wide or right-to-left one moves no other column.
        line = f"{row['rank']:>5}{format_figures(row)}  {row['player']['name']}"
        if row == own_row:
            say(f">{line}", colour="green")
        else:
            say(f" {line}")

    say("", title, colour="bold")
    say(f"  Rank{headings}  Player" if rows else "  Nobody yet.")
    for row in rows:
        show_row(row)
    if board["total"] > len(rows):
        say(f"  ... {board['total']} players in all")
    if own_row and own_row not in rows:
        show_row(own_row)
