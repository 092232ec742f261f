import csv
import gc
import io
import os
import re
import signal
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import openpyxl
import pexpect
import pytest

from highlow.rules.game import Game
from highlow.services import upkeep
from highlow.services.players import GAMES_PER_STEP
from highlow.storage.admin import pruning
from highlow.storage.admin.export import find_results
from highlow.storage.engine.urls import parse_url
from tests.support.api import bearer, ok, pick, refused
from tests.support.backstage import WAITING_FOR_A_LOCK, clone_game, execute, transaction
from tests.support.processes import HIGHLOW, on, one_line_failure, run, wait_for

TWELVE = "1 2 3 4 5 6 7 8 9 10 11 12"


def test_prune_deletes_only_unfinished_games_that_are_idle(api, world, database_url):
    world.now, sam = datetime.now(UTC) - timedelta(days=40), api.sign_up()
    untouched, stalled, resumed = api.start(sam), api.start(), api.start()
    finished = api.halve(api.start())["game"]
    custom = api.play(api.start(sam, max=99), [1], sam)["game"]
    api.play(stalled, [1])
    world.wait(days=20)
    api.play(resumed, [1])
    output = on(database_url, "prune", "--idle-days", 30).stdout
    assert output.startswith("Deleted 3 unfinished games.\nGave up 0 ")
    games = (untouched, stalled, custom, resumed, finished)
    statuses = [api.get(f"/games/{game['id']}").status_code for game in games]
    assert statuses == [404, 404, 404, 200, 200]


def test_prune_gives_a_played_game_up_as_of_its_move_and_keeps_the_win_rate(
    api, world, database_url
):
    world.now, sam = datetime(2026, 1, 1, tzinfo=UTC), api.sign_up()
    world.win(api, sam, 1)
    left = [api.start(sam) for _ in range(79)]
    world.wait(hours=1)
    for game in left:
        api.play(game, [1], sam)
    assert "Gave up 79 ranked or daily games" in on(database_url, "prune", "--idle-days", 0).stdout
    assert pick(api.stats(sam)["easy"], "played win_rate") == (80, 0.0125)
    assert pick(api.read(left[0]), "status finished_at") == (
        "gave_up",
        "2026-01-01T01:00:01.000000Z",
    )


def test_prune_gives_up_a_players_daily_game_so_that_it_is_not_played_afresh(
    api, world, database_url
):
    sam, kim = api.sign_up(), api.sign_up()
    world.secret = ok(api.get("/daily"))["min"]
    for player in (sam, None):
        game = ok(api.post("/daily", headers=bearer(player)), 201)
        api.play(game, [game["max"]], player)
    ok(api.post("/daily", headers=bearer(kim)), 201)
    output = on(database_url, "prune", "--idle-days", 0).stdout
    assert output.startswith("Deleted 2 unfinished games.\nGave up 1 ")
    assert ok(api.post("/daily", headers=bearer(sam)))["status"] == "gave_up"


def test_games_of_every_kind_are_listed_newest_first_with_no_secret(api, world, database_url):
    def listed(*flags):
        lines = on(database_url, "games", "list", *flags).stdout.splitlines()
        return [re.split("  +", line) for line in lines]

    sam = api.sign_up("[b]李雷")
    won = world.win(api, sam, 14, "unlimited")["game"]
    custom = api.start(min=-5, max=9999, secret=4321)
    ok(api.move(custom, "hints"))
    world.wait(seconds=1)
    world.secret = (setup := ok(api.get("/daily")))["min"] + 1
    daily = ok(api.post("/daily", headers=bearer(sam)), 201)
    days_range = "{min} to {max}".format(**setup)
    header, *rows = listed()
    assert header == ["id", "player", "kind", "range", "status", "moves", "started (UTC)"]
    assert [row[:-1] for row in rows] == [
        [daily["id"], "[b]李雷", "daily 2026-03-04", days_range, "in_progress", "-"],
        [custom["id"], "(guest)", "custom", "-5 to 9999", "in_progress", "hint"],
        [won["id"], "[b]李雷", "unlimited", "1 to 100", "won", f"{TWELVE} ... (14 in all)"],
    ]
    assert rows[0][-1] == "2026-03-04 12:00:02"
    assert listed("--player", " [B]李雷")[1:] == [rows[0], rows[2]]
    assert listed("--limit", 1)[1:] == rows[:1]


def test_an_operator_replaces_a_token_renames_and_removes_a_player(api, world, database_url):
    sam, _ = api.sign_up("Sam"), api.sign_up("Kim")
    world.win(api, sam, 1)
    renewed = {"token": on(database_url, "players", "new-token", " SAM").stdout.strip()}
    refused(api.get("/players/me", headers=bearer(sam)), 401, "invalid_token")
    assert on(database_url, "players", "rename", "sam", " Jo ").stdout == "Renamed Sam to Jo.\n"
    assert pick(ok(api.get("/players/me", headers=bearer(renewed))), "id name") == (sam["id"], "Jo")
    assert "has this name" in one_line_failure(on(database_url, "players", "rename", "Jo", "KIM"))
    assert on(database_url, "players", "remove", "jo").stdout == "Removed Jo.\n"
    assert api.board()["total"] == 0
    assert api.records()["easy"]["player"] is None


def test_ctrl_c_while_a_command_waits_for_a_lock_changes_nothing(api, database_url):
    def is_waiting():
        if "sqlite" in database_url:  # SQLite sleeps between its tries.
            return "nanosleep" in Path(f"/proc/{process.pid}/wchan").read_text()
        return execute(database_url, WAITING_FOR_A_LOCK)

    sam = api.sign_up("Sam")
    command = [*HIGHLOW, "players", "new-token", "Sam", "--database-url", database_url]
    with transaction(database_url) as connection:
        connection.exec_driver_sql("UPDATE players SET name = name")
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
            wait_for(is_waiting)
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=30)[0] == b""
    ok(api.patch("/players/me", json={"name": "Still Sam"}, headers=bearer(sam)))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["players", "remove", "Kim", "--games"], "No player is called 'Kim'"),
        (["players", "rename", "Sam", "x" * 33], "at most 32"),
        (["players", "rename", "Sam"], "Missing argument"),
        (["players", "remove", "Sam", "Lee"], "extra argument"),
        (["players", "list", "--cvs"], "--cvs"),
        (["players", "list", "--output", "class.xls"], "ends in .csv or .xlsx"),
        (["players", "list", "--csv", "--output", "class.xlsx"], "ends in .csv."),
        (["players", "list", "--output", "nowhere/class.csv"], "No such file or directory"),
        (["players", "list", "--since", "last week"], "--since': write it like 2027-02-01"),
        (["players", "list", "--since", "01/02/2027"], "--since"),
        (["games", "remove", "\x1b[2J\udcff"], "No game has the id '\\x1b"),
        (["games", "list", "--player", "Kim"], "No player is called 'Kim'"),
        (["games", "list", "--player", "\udcff"], "Cannot hold the character"),
        (["games", "list", "--limit", "0"], "--limit"),
        (["prune", "--idle-days", "soon"], "--idle-days"),
        (["copy", "copy.db"], "sqlite:///"),
        (["copy", "sqlite:///nowhere/copy.db"], "nowhere does not exist"),
    ],
)
def test_bad_input_is_one_line_and_changes_nothing(sqlite_api, sqlite_url, arguments, cause):
    sqlite_api.sign_up("Sam")
    assert cause in one_line_failure(on(sqlite_url, *arguments))
    assert execute(sqlite_url, "SELECT name FROM players") == ["Sam"]


def test_a_removed_games_record_and_places_pass_to_the_next_best(api, world, database_url):
    sam, kim = api.sign_up(), api.sign_up()
    last_week = world.win(api, sam, 3)["game"]
    world.wait(days=7)
    kims, today, cheated = (
        world.win(api, player, score)["game"] for player, score in ((kim, 2), (sam, 4), (sam, 1))
    )
    assert on(database_url, "games", "remove", f' "{cheated["id"].upper()}"').returncode == 0
    refused(api.get(f"/games/{cheated['id']}"), 404, "game_not_found")
    assert api.records()["easy"]["game_id"] == kims["id"]
    assert [
        pick(api.board(sam, period=period)["me"], "rank game_id") for period in ("all", "day")
    ] == [
        (2, last_week["id"]),
        (2, today["id"]),
    ]


@pytest.mark.parametrize("with_games", [False, True])
def test_a_removal_in_several_steps_reaches_every_game(api, world, database_url, with_games):
    sam = api.sign_up("Sam")
    guests = world.win(api, None, 2)["game"]
    clone_game(database_url, world.win(api, sam, 1)["game"], 2 * GAMES_PER_STEP - 1)
    result = on(database_url, "players", "remove", "Sam", *["--games"] * with_games)
    assert (result.stdout.startswith("Removed Sam"), result.stderr) == (True, "")
    owners = execute(database_url, "SELECT player_id FROM games")
    assert owners == [None] * (1 if with_games else 1 + 2 * GAMES_PER_STEP)
    assert (api.records()["easy"]["game_id"] == guests["id"]) == with_games
    assert api.board()["total"] == api.skill_board()["total"] == 0


def test_a_removal_shows_its_progress_on_a_terminal(sqlite_api, sqlite_url):
    sqlite_api.start(sqlite_api.sign_up("Sam"))
    command = [*HIGHLOW[1:], "players", "remove", "Sam", "--database-url", sqlite_url]
    environment = os.environ | {"TERM": "xterm"}
    with pexpect.spawn(HIGHLOW[0], command, env=environment, encoding="utf-8", timeout=60) as child:
        for text in ("Removing", "Removed Sam", pexpect.EOF):
            child.expect_exact(text)


def test_players_are_listed_with_the_figures_of_their_statistics(api, world, database_url):
    sam, lee = api.sign_up("Sam"), api.sign_up("李雷")
    for score, difficulty in ((1, "easy"), (2, "easy"), (2, "hard")):
        world.win(api, sam, score, difficulty)
    api.play(api.start(sam), [1], sam)
    today = world.now.astimezone().date()
    skill = {level: item["skill"] for level, item in api.stats(sam).items()}
    assert on(database_url, "players", "list").stdout.splitlines() == [
        f"{'id':32}  name  difficulty  played  won  win_rate  average_score  best_score  skill"
        "  unfinished  last_played",
        f"{sam['id']}  Sam   easy        3       2    0.6667    1.5            1           "
        f"{skill['easy']:<5}  1           {today}",
        f"{sam['id']}  Sam   hard        1       1    1         2              2           "
        f"{skill['hard']:<5}  0           {today}",
        f"{lee['id']}  李雷  -           0       0    -         -              -           -"
        "      0           -",
    ]


def test_the_csv_opens_in_excel_and_names_stay_text(sqlite_api, sqlite_url, tmp_path):
    cells = {"=1+1": "'=1+1", "@x": "'@x", "007": "'007", "a;=1": "a;'=1"}
    cells |= {name: name for name in ('Zoë, "Z"', "سارة", "Jo-Ann")}
    for name in cells:
        sqlite_api.sign_up(name)
    command = [*HIGHLOW, "players", "list", "--csv", "--database-url", sqlite_url]
    output = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert output.startswith(b"\xef\xbb\xbfid,name,difficulty,played,won,win_rate,average_score,")
    rows = list(csv.DictReader(io.StringIO(output.decode("utf-8-sig"))))
    assert {row["name"] for row in rows} == set(cells.values())
    assert pick(rows[0], "difficulty played skill") == ("", "0", "")
    on(sqlite_url, "players", "list", "--output", tmp_path / "class.CSV")
    assert (tmp_path / "class.CSV").read_bytes() == output


def test_in_a_workbook_numbers_are_numbers_and_names_are_text(
    sqlite_api, sqlite_url, world, tmp_path
):
    api, file = sqlite_api, tmp_path / "class.xlsx"
    names = {"=1+1", "{=1+1}", "007", "1e5", "https://a.test", "<r>a & b</r>", "Zoë 李雷"}
    for name in names:
        world.win(api, player := api.sign_up(name), 2)
        api.play(api.start(player), [1], player)
    assert on(sqlite_url, "players", "list", "--output", file).stdout.startswith("Wrote 7 rows")
    header, *rows = openpyxl.load_workbook(file).active.rows
    assert [cell.value for cell in header[-3:]] == ["skill", "unfinished", "last_played"]
    cells = {(row[1].value, row[1].data_type, row[1].hyperlink) for row in rows}
    assert cells == {(name, "s", None) for name in names}
    assert [cell.value for cell in rows[0][2:-1]] == ["easy", 2, 1, 0.5, 2, 2, 0, 1]
    assert rows[0][-1].value.date() == world.now.astimezone().date()


def test_a_workbook_has_four_digits_and_accents_do_not_move_a_name(
    sqlite_api, sqlite_url, world, tmp_path
):
    api, file = sqlite_api, tmp_path / "class.xlsx"
    ada, *_ = map(api.sign_up, ("Ada", "Zed", "Émile", "eve", "Ellen"))
    for score in (1, 1, 2):
        world.win(api, ada, score)
    for _ in range(4):
        api.play(api.start(ada), [1], ada)
    on(sqlite_url, "players", "list", "--output", file)
    _, *rows = openpyxl.load_workbook(file).active.values
    assert [row[1] for row in rows] == ["Ada", "Ellen", "Émile", "eve", "Zed"]
    assert rows[0][5:7] == (0.4286, 1.333)


def test_a_second_lesson_counts_only_its_own_games(api, world, database_url):
    def listed(*flags):
        rows = csv.DictReader(
            io.StringIO(on(database_url, "players", "list", "--csv", *flags).stdout)
        )
        return [pick(row, "name played won skill unfinished last_played") for row in rows]

    world.secret = 50
    _, broken, keen = players = [api.sign_up(name) for name in ("Absent", "Broken", "Keen")]
    for player in players * 2:
        api.halve(api.start(player), player)
    last_week = str(world.now.astimezone().date())
    world.wait(days=7)
    today = str(world.now.astimezone().date())
    api.halve(api.start(keen), keen)
    api.play(api.start(broken), [1], broken)
    assert listed() == [
        ("Absent", "2", "2", "20", "0", last_week),
        ("Broken", "3", "2", "20", "1", today),
        ("Keen", "3", "3", "30", "0", today),
    ]
    second_lesson = [
        ("Absent", "0", "0", "", "0", ""),
        ("Broken", "1", "0", "", "1", today),
        ("Keen", "1", "1", "10", "0", today),
    ]
    assert listed("--since", " 2026-03-10") == second_lesson
    assert listed("--since", "2026-03-11 14:00+02:00") == second_lesson
    assert {row[1] for row in listed("--since", "2026-03-11T14:00:01+02:00")} == {"0"}


def test_last_played_is_in_the_machines_zone_as_since_is(sqlite_api, sqlite_url, world):
    world.now = datetime(2026, 12, 6, 22, 10, tzinfo=UTC)  # It is 09:10 on the 7th in Sydney.
    world.win(sqlite_api, sqlite_api.sign_up(), 1)
    env = {"HIGHLOW_DATABASE_URL": sqlite_url, "TZ": "AEDT-11"}
    assert run("players", "list", "--since", "2026-12-07 09:10", env=env).stdout.endswith(
        " 2026-12-07\n"
    )


def test_a_lessons_skill_comes_from_its_last_ten_games(sqlite_api, sqlite_url, world):
    sam, began = sqlite_api.sign_up(), world.now
    for secret in [50] * 11 + [70]:
        world.secret = secret
        world.win(sqlite_api, sam, 1)
    assert [row.skill for row in find_results(parse_url(sqlite_url), began)] == [90]


def test_an_export_never_replaces_a_file(sqlite_api, sqlite_url, tmp_path):
    (file := tmp_path / "class.xlsx").write_text("Marks")
    line = one_line_failure(on(sqlite_url, "players", "list", "--output", file))
    assert ("exists already" in line, file.read_text()) == (True, "Marks")


@pytest.mark.parametrize("name", ["class.csv", "class.xlsx"])
def test_an_export_that_fills_the_disk_leaves_no_file(
    sqlite_api, sqlite_url, program, tmp_path, name
):
    execute(
        sqlite_url,
        """WITH numbers(n) AS (SELECT 1 UNION SELECT n + 1 FROM numbers WHERE n < 2000)
        INSERT INTO players SELECT hex(randomblob(16)), n, n, n, '2026-01-01' FROM numbers""",
    )
    file = tmp_path / name
    export = ["players", "list", "--output", file, "--database-url", sqlite_url]
    limited = [program("prlimit"), "--fsize=40000", sys.executable, "-B", "-m", "highlow", *export]
    line = one_line_failure(subprocess.run(limited, capture_output=True, text=True))
    assert (line, file.exists()) == (f"highlow: Cannot write {file}: File too large.\n", False)
    assert run(*export).stdout.startswith("Wrote 2000 rows")


def test_the_list_of_games_keeps_no_game_in_memory(api, database_url):
    clone_game(database_url, api.start(), 200)
    for number, _ in enumerate(upkeep.list_games(parse_url(database_url), None, 200)):
        if number == 0:
            gc.collect()
            at_first = sum(isinstance(value, Game) for value in gc.get_objects())
    assert number == 199
    gc.collect()
    assert at_first - sum(isinstance(value, Game) for value in gc.get_objects()) < 100


def test_prune_does_not_delete_a_game_that_was_first_played_since_it_looked(api, database_url):
    sam = api.sign_up()
    game = api.play(api.start(sam), [1], sam)["game"]
    with transaction(database_url) as connection:
        assert pruning.delete_idle(connection, [game["id"]], datetime.now(UTC)) == 0


def test_an_old_name_that_todays_rule_refuses_can_be_replaced(api, database_url):
    api.sign_up("Sam")
    execute(database_url, "UPDATE players SET name = :old, name_key = :old", old="\ufffc")
    assert on(database_url, "players", "rename", "\ufffc", "Jo").returncode == 0
    assert execute(database_url, "SELECT name FROM players") == ["Jo"]


def test_the_exact_name_wins_over_one_that_a_newer_unicode_folds_it_into(api, database_url):
    # As an older Python stored it, to which these two were different letters.
    api.sign_up("SAM")
    execute(database_url, "UPDATE players SET name_key = name")
    api.sign_up("sam")
    assert on(database_url, "players", "remove", "SAM").stdout == "Removed SAM.\n"
    assert execute(database_url, "SELECT name FROM players") == ["sam"]
