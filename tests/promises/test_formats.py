"""Data as each release stored it still opens. Add a format here; never edit one."""

import hashlib
from datetime import UTC, datetime

import pytest
from alembic import command

from highlow.storage.admin.schema import alembic_config
from tests.support.api import ROOT, bearer, ok, pick, refused
from tests.support.backstage import execute, transaction

SAM, WON, OPEN = "a" * 32, "b" * 32, "c" * 32
TOKEN = "hl_kept-from-then"
START, END = "2026-12-31 23:59:50.000000", "2026-12-31 23:59:59.500000"
DAILY, EARLIER = "e" * 32, "2026-12-28 08:00:00.000000"
BOARDS = ("easy/all", "easy/2026-W53", "easy/2026-12-31")

FORMAT_0001 = [
    f"""INSERT INTO players (id, name, name_key, token_hash, created_at) VALUES
    ('{SAM}', 'Straße', 'strasse', '{hashlib.sha256(TOKEN.encode()).hexdigest()}', '{START}')""",
    f"""INSERT INTO games VALUES
    ('{WON}', '{SAM}', 'easy', 1, 100, 10, 70, 'n', '{START}', '[50, "hint", "hint", 70]',
        '{END}', 'won', 4, '{END}'),
    ('{OPEN}', '{SAM}', 'custom', -5, 5, NULL, 0, 'n', '{START}', '[3]',
        '{END}', 'in_progress', NULL, NULL),
    ('{"d" * 32}', NULL, 'hard', 1, 100, 3, 9, 'n', '{START}', '["give_up"]',
        '{END}', 'gave_up', NULL, '{END}')""",
    f"INSERT INTO records VALUES ('easy', 4, '{WON}')",
    *(f"INSERT INTO bests VALUES ('{SAM}', '{key}', 4, '{END}', '{WON}')" for key in BOARDS),
    *(f"INSERT INTO tallies VALUES ('{key}', 4, 1)" for key in BOARDS),
]


FORMAT_0002 = [
    *FORMAT_0001,
    f"UPDATE games SET points = '5' WHERE id = '{WON}'",
    f"INSERT INTO skills VALUES ('{SAM}', 'easy', 95, '{END}')",
    "INSERT INTO tallies VALUES ('easy/skill', 95, 1)",
]
FORMAT_0002[1] = FORMAT_0001[1].replace(
    "games",
    "games (id, player_id, difficulty, min, max, max_attempts, secret, nonce, created_at, moves,"
    " moved_at, status, score, finished_at)",
)
FORMAT_0003 = [
    *FORMAT_0002,
    f"""INSERT INTO games VALUES
    ('{DAILY}', '{SAM}', 'custom', 650, 680, 5, 655, 'n', '{EARLIER}', '[665, 655]',
        '{EARLIER}', 'won', 2, '{EARLIER}', NULL, '2026-12-28')""",
]
FORMAT_0005 = [
    *FORMAT_0003,
    f"""UPDATE players SET old_token_hash = '{hashlib.sha256(b"hl_old").hexdigest()}',
    token_salt = 'salt', resend_until = '2027-01-01 00:04:00.000000'""",
]
STANDINGS = [
    statement
    for key in ("daily/day/2026-12-28", "daily/week/2026-12-28")
    for statement in (
        f"INSERT INTO standings VALUES ('{SAM}', '{key}', 625, 0, 1, 1)",
        f"INSERT INTO tallies VALUES ('{key}', 625, 1)",
    )
]
FORMAT_0006 = [*FORMAT_0005, *STANDINGS]
FORMAT_0007 = [*FORMAT_0003, *STANDINGS]
FORMAT_0008 = [*FORMAT_0007, f"INSERT INTO streaks VALUES ('{SAM}', '2026-12-28', '2026-12-28')"]
FORMATS = {
    "0001": FORMAT_0001,
    "0002": FORMAT_0002,
    "0003": FORMAT_0003,
    "0004": FORMAT_0003,
    "0005": FORMAT_0005,
    "0006": FORMAT_0006,
    "0007": FORMAT_0007,
    "0008": FORMAT_0008,
    "0009": FORMAT_0008,
}


def store_format(database_url, revision):
    with transaction(database_url) as connection:
        command.upgrade(alembic_config(connection), revision)
        if connection.dialect.name == "postgresql":
            connection.exec_driver_sql("SET LOCAL timezone = 'UTC'")
        for statement in FORMATS[revision]:
            connection.exec_driver_sql(statement)


@pytest.mark.parametrize("revision", FORMATS)
def test_a_format_has_rows_in_every_table(sqlite_url, revision):
    store_format(sqlite_url, revision)
    tables = execute(sqlite_url, "SELECT name FROM sqlite_master WHERE type = 'table'")
    assert [table for table in tables if not execute(sqlite_url, f"SELECT 1 FROM {table}")] == []


@pytest.mark.parametrize("revision", FORMATS)
def test_a_format_opens_whole(database_url, serve, world, revision):
    store_format(database_url, revision)
    world.now = datetime(2026, 12, 31, 23, 59, 59, 900_000, tzinfo=UTC)
    api, sam = serve(database_url), {"id": SAM, "token": TOKEN}

    gave_up, won, *daily = api.walk("/games")
    days = [None, None, "2026-12-28"] if revision >= "0003" else [None, None]
    assert [game["day"] for game in (gave_up, won, *daily)] == days
    assert ok(api.get("/daily", headers=bearer(sam)))["longest_streak"] == len(daily)
    assert api.walk("/games", day="2026-12-28") == daily
    assert api.walk("/players/me/games", sam, daily=True) == daily
    assert ok(api.get(f"/players/{SAM}/stats"))["daily"]["won"] == len(daily)
    for period in ("day", "week"):
        rows = api.board(sam, "daily", period=period, day="2026-12-28")["items"]
        assert [pick(row, "rank points won") for row in rows] == [(1, 75, 1)] * len(daily)
        assert [row["streak"] for row in rows] == [1 if period == "day" else None] * len(daily)
    assert pick(gave_up, "status secret player") == ("gave_up", 9, None)
    assert pick(won, "score elapsed_seconds finished_at") == (4, 9.5, "2026-12-31T23:59:59.500000Z")
    assert won["hints"][1]["remaining"] == {"min": 52, "max": 74, "step": 2, "count": 12}
    assert api.records()["easy"] == api.stats(sam)["easy"]["best"] is not None
    for period in ("all", "week", "day"):
        board = api.board(sam, period=period)
        assert (board["total"], *pick(board["me"], "rank game_id")) == (1, 1, WON)
    skill = {"rank": 1, "skill": 5, "player": won["player"], "since": won["finished_at"]}
    assert pick(api.skill_board(sam), "total me") == (1, skill)
    profile = {"id": SAM, "name": "Straße", "created_at": "2026-12-31T23:59:50.000000Z"}
    assert ok(api.get("/players/me", headers=bearer(sam))) == profile
    assert api.play({"id": OPEN}, [0], sam)["game"]["score"] == 2
    assert api.halve(api.start(sam), sam)["result"] == "correct"
    assert api.stats(sam)["easy"]["skill"] == 15
    refused(api.post("/players", json={"name": "STRASSE"}), 409, "name_taken")
    refused(api.replace_token({"token": "hl_old"}), 401, "invalid_token")
    assert ok(api.replace_token(sam))["id"] == SAM


def test_no_released_migration_is_edited():
    files = sorted((ROOT / "migrations/versions").glob("*.py"))
    digests = [hashlib.sha256(file.read_text().encode()).hexdigest()[:16] for file in files]
    assert digests[:9] == [
        "2c4512b1a5722ada",
        "a38472c023096909",
        "3899996834e2afc3",
        "77e1c41e4098bae7",
        "7c01426cbf41d794",
        "af921c1c081d738a",
        "8eab9d508937a00b",
        "a8ba283666c77aef",
        "0c1f04c831e12802",
    ]


def test_the_upgrade_works_skill_out_from_the_games_as_they_stand(database_url, serve):
    store_format(database_url, "0001")
    # Started after the win: nine worth 20/3 each, one left, one left on hard, one with no move.
    kinds = [("easy", "[50, 1, 70]", END)] * 9 + [("easy", "[50]", None), ("hard", "[50]", None)]
    for number, (level, moves, end) in enumerate([*kinds, ("easy", "[]", None)]):
        times = [f"'{time}+00'" if time else "NULL" for time in (moves != "[]" and END, end)]
        row = f"""'{number:032}', '{SAM}', '{level}', 1, 100, 10, 70, 'n',
            '2026-12-31 23:59:51.{number:06}+00', '{moves}', {times[0]},
            '{"won" if end else "in_progress"}', {3 if end else "NULL"}, {times[1]}"""
        row = row.replace("+00", "") if "sqlite" in database_url else row
        execute(database_url, f"INSERT INTO games VALUES ({row})".replace(":", r"\:"))
    api = serve(database_url)
    assert [item["skill"] for item in api.stats({"id": SAM}).values()] == [60, *[None] * 4]
    board = api.skill_board()
    assert board["total"] == 1
    assert pick(board["items"][0], "rank skill since") == (1, 60, "2026-12-31T23:59:59.500000Z")
