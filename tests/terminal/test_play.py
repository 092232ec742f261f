"""Playing in a terminal and through a pipe."""

import re
import shlex

import pytest

from highlow.terminal.start import parse_game_link
from tests.support.api import ok
from tests.support.terminal import Terminal, failure, piped, piped_locally

pytestmark = pytest.mark.usefixtures("tokens_file")

RED, GREEN, BLUE = "\x1b[31m", "\x1b[32m", "\x1b[34m"
UP, LEFT, BACKSPACE = "\x1b[A", "\x1b[D", "\x7f"
PERFECT_GAME = "easy\n50\n75\n62\n68\n71\n69\n70\n"
ID = "0123456789abcdef" * 2


def resume_flags(output):
    return shlex.split(re.search(r"highlow play (--.*[0-9a-f]{32})", output)[1])


def test_two_rounds_with_a_mistyped_guess_and_a_hint(sqlite_api):
    with Terminal("--url", sqlite_api.url) as child:
        child.answer("Welcome", "1 Easy", "2 Medium", "3 Hard", "Difficulty: ", with_="8")
        child.answer("Choose 1 to 7", "Difficulty: ", with_="2")
        child.answer("lower is better", "from 1 to 100: ", with_="5o")
        child.answer("Type a whole number", "from 1 to 100: ", with_="101")
        child.answer("cost nothing", "from 1 to 100: ", with_="50")
        child.answer(f"{BLUE}Too low", "1 of 5 attempts", "from 51 to 100: ", with_=" HINT ")
        child.answer("The number is even", "from 52 to 100: ", with_="80")
        child.answer(f"{RED}Too high", "2 of 5 attempts", "from 52 to 78: ", with_="70")
        child.hear(f"{GREEN}Correct", "was 70", "Attempts: 3", "medium: 4, set by this game")
        child.answer("Review", "Play again?", with_="y")
        child.answer("Difficulty: ", with_="Hard")
        for number in "123":
            child.answer(f"from {number} to 100: ", with_=number)
        child.hear("You lost. The number was 70", "hard: none yet", "mistake")
        child.answer("Play again?", with_="n")
        assert child.end() == 0


def test_help_and_scores_work_at_every_prompt_and_cost_nothing(sqlite_api, world):
    world.win(sqlite_api, sqlite_api.sign_up("Robin"), 3)
    with Terminal("--url", sqlite_api.url, "--name", "Robin") as child:
        for prompt, answer in [
            ("Enter to skip: ", ""),
            ("as a guest: ", ""),
            ("Difficulty: ", "custom"),
            ("Lowest number [1]: ", ""),
            ("Highest number [100]: ", ""),
            ("as allowed]: ", ""),
            ("from 1 to 100: ", "70"),
            ("Play again? [y/N] ", "n"),
        ]:
            child.answer(prompt, with_="help")
            child.answer("At any prompt", prompt, with_="?")
            child.answer("At any prompt", prompt, with_=" Scores ")
            child.answer("Best scores on easy", "1      3  Robin", prompt, with_=answer)
        assert child.end() == 0
    assert "Attempts: 1 " in child.screen


def test_scores_follow_the_game_and_show_the_player_below_the_top_ten(sqlite_api, world):
    for number in range(11):
        world.win(sqlite_api, sqlite_api.sign_up(f"P{number}"), 1, "unlimited")
    typed = "unlimited\n1\n70\nscores\nscores hard\nscores nope\n"
    output = piped("--url", sqlite_api.url, "--name", "Sam", typed=typed)
    assert "Your best on unlimited: 2, set by this game! Rank 12 of 12." in output
    assert "     1      1  P9\n  ... 12 players in all\n>   12      2  Sam\n" in output
    assert "Best scores on hard: lower is better\n  Nobody yet." in output
    assert "Type scores and one of easy" in output


def test_skill_and_rank_follow_each_game_and_lead_the_scores(sqlite_api, world):
    robin = sqlite_api.sign_up("Robin")
    sqlite_api.halve(sqlite_api.start(robin), robin)
    world.wait(seconds=1)
    typed = f"easy\n1\n70\ny\n{PERFECT_GAME}y\neasy\ngive up\nscores\n"
    output = piped("--url", sqlite_api.url, "--name", "Sam", typed=typed)
    assert re.findall("Your skill on easy: (.*)", output) == [
        "0. Rank 2 of 2.",
        "10. Rank 1 of 2.",
        "10. Rank 1 of 2.",
    ]
    assert "Rank 1 of 2.\nPlayed: 3. Won: 2. Win rate: 67%.\nYour skill" in output
    assert re.search(r"Skill on easy.*\n.*\n +1 +10  Robin\n> +1 +10  Sam\n\nBest scores", output)


def test_a_guest_is_shown_the_record_and_no_figure_of_their_own(sqlite_api):
    output = piped("--url", sqlite_api.url, typed="1\n70\n")
    assert "Best score on easy: 1, set by this game" in output
    assert "Your " not in output


def test_arrow_keys_edit_the_line_and_recall_the_last(sqlite_api):
    with Terminal("--url", sqlite_api.url, "--difficulty", "easy") as child:
        child.answer("from 1 to 100: ", with_=f"0{LEFT}5")
        child.answer("greater than 50", "from 51 to 100: ", with_=f"{UP}{BACKSPACE}5")
        child.hear("greater than 55")
    assert "^[" not in child.screen


def test_a_long_message_is_wrapped_between_words(sqlite_api):
    with Terminal("--url", sqlite_api.url, "--difficulty", "easy", COLUMNS="80") as child:
        child.answer("from 1 to 100: ", with_="80")
        child.answer("from 1 to 79: ", with_="80")
        child.hear("is free", "less than", "\n", "80. You have used 1 of", "from 1 to 79: ")


def test_a_custom_game_from_the_menu_asks_again_for_what_is_refused(sqlite_api):
    typed = "6\n60\nten\n2\n\n50\n\n\n80\n\n61\n62\n"
    output = piped("--url", sqlite_api.url, "--name", "Sam", typed=typed)
    assert "Highest number: Must be a whole number" in output
    assert "Highest number: Must be above the lowest number (60)" in output
    assert "Custom: 60 to 80, 2 attempts.\nThis game is not ranked." in output
    assert "You lost." in output
    assert "Your best" not in output


def test_the_review_of_a_perfect_game_is_said_once_and_of_another_only_its_faults(sqlite_api):
    output = piped("--url", sqlite_api.url, typed=f"{PERFECT_GAME}y\neasy\n50\n3\n70\n")
    perfect, other = re.findall(r"Review: (.*?)\n\n", output, re.DOTALL)
    assert perfect.splitlines() == [
        "perfect play. All 7 guesses were the best possible.",
        "  Numbers left before each: 100, 50, 24, 12, 6, 2, 1.",
    ]
    assert other.splitlines()[0] == "2 of 3 guesses were the best possible."
    assert [line.split()[:2] for line in other.splitlines()[1:]] == [["2.", "wasted"]]


def test_ctrl_c_gives_a_guest_the_command_that_resumes_the_game(sqlite_api):
    with Terminal("--url", sqlite_api.url, "--difficulty", "easy", NO_COLOR="1") as child:
        child.answer("from 1 to 100: ", with_="50")
        child.answer("from 51 to 100: ", with_="hint")
        child.hear("from 52 to 100: ")
        child.interrupt()
        assert child.end() == 130
    assert child.screen.endswith("\nStopped. Thanks for playing!\r\n")
    assert not re.search(r"\x1b\[3\dm", child.screen)
    output = piped(*resume_flags(child.screen), typed="70\n")
    assert "Guessed so far: 50 too low.\nHint 1: The number is even." in output
    assert "Attempts: 2  Hints: 1" in output


def test_ctrl_d_ends_quietly(sqlite_api):
    with Terminal("--url", sqlite_api.url) as child:
        child.hear("Difficulty: ")
        child.sendeof()
        assert child.end() == 0
    # Libedit, which some Pythons have for readline, echoes the key.
    assert child.before.removeprefix("^D").strip() == "End of input. Thanks for playing!"


def test_a_named_player_is_offered_their_unfinished_game_and_a_pipe_is_only_told(sqlite_api):
    flags = "--url", sqlite_api.url, "--name", "Sam"
    with Terminal(*flags) as child:
        child.answer("Difficulty: ", with_="medium")
        child.answer("from 1 to 100: ", with_="50")
        child.hear("from 51 to 100: ")
        child.interrupt()
        assert child.end() == 130
    output = piped(*flags, typed="1\n70\ny\nhard\n")  # It leaves a newer game, with no move.
    assert "You won!" in output
    assert output.count("You have an unfinished medium game") == 1
    assert resume_flags(output) == resume_flags(child.screen)
    with Terminal(*flags) as child:
        child.answer("unfinished medium game", "Resume it? [Y/n] ", with_="n")
        child.answer("Difficulty: ", with_="quit")
        assert child.end() == 0
    with Terminal(*flags) as child:
        child.answer("Resume it? [Y/n] ", with_="")
        child.answer("50 too low", "from 51 to 100: ", with_="70")
        child.answer("Your best on medium: 2", "Play again?", with_="y")
        child.hear("Difficulty: ")


def test_quit_in_a_pipe_gives_the_game_up(sqlite_api):
    output = piped("--url", sqlite_api.url.removeprefix("http://"), typed="1\n50\nquit\n")
    assert "You gave up. The number was 70." in output
    assert [game["status"] for game in sqlite_api.walk("/games")] == ["gave_up"]


@pytest.mark.parametrize(("answer", "status"), [("", "in_progress"), ("y", "gave_up")])
def test_quit_in_a_terminal_asks_before_it_gives_up(sqlite_api, answer, status):
    game = sqlite_api.start()
    with Terminal("--url", sqlite_api.url, "--game", game["id"]) as child:
        child.answer("from 1 to 100: ", with_="q")
        child.answer("Give up", "[y/N] ", with_=answer)
        assert child.end() == 0
    assert sqlite_api.read(game)["status"] == status
    assert (game["id"] in child.screen) == (status == "in_progress")


def test_a_game_that_ends_somewhere_else_is_summed_up(sqlite_api):
    game = sqlite_api.start()
    with Terminal("--url", sqlite_api.url, "--game", game["id"]) as child:
        child.hear("from 1 to 100: ")
        ok(sqlite_api.guess(game, 70))
        child.sendline("50")
        child.answer("finished somewhere else", "The number was 70", "Play again?", with_="n")
        assert child.end() == 0


@pytest.mark.parametrize("wrapping", ["{}", "{}.", "{})", "({}).", " <{}> ", '"{}",'])
def test_a_link_is_read_out_of_the_sentence_around_it(wrapping):
    server = "http://host:8000/prefix/"
    assert parse_game_link(wrapping.format(f"{server}#game={ID}")) == (server, ID)
    assert parse_game_link(wrapping.format(ID.upper())) == (None, ID)


def test_a_friends_link_is_played_and_then_only_shown(sqlite_api):
    link = f"{sqlite_api.url}/?from=chat#game={sqlite_api.start(secret=7)['id']})."
    assert "You won! The number was 7." in piped("--game", link, "--name", "Sam", typed="7\n")
    assert "already over.\n\nA guest won! The number was 7." in piped("--game", link)


def test_a_players_game_is_played_only_with_their_token(sqlite_api, tmp_path):
    flags = resume_flags(piped("--url", sqlite_api.url, "--name", "Sam", typed="1\n50\n"))
    assert "This game is Sam's" in failure(*flags, env={"XDG_CONFIG_HOME": str(tmp_path)})
    assert "Your best on easy: 2, set by this game" in piped(*flags, typed="70\n")


def test_the_local_database_is_played_on_with_a_token_from_its_server(sqlite_api, tmp_path):
    piped("--url", sqlite_api.url, "--name", "Sam")
    typed = "\ufeffUnlimited\r\n" + "".join(f"{number}\r\n" for number in range(1, 101))
    output = piped_locally("--name", "Sam", typed=typed)
    assert output.startswith(f"Games are kept in {tmp_path}/highlow.db\nWelcome")
    assert "You won!" in output
    assert "\x1b" not in output
    assert sqlite_api.records()["unlimited"]["player"]["name"] == "Sam"


def test_in_another_folder_it_says_that_the_database_is_new(tmp_path):
    (folder := tmp_path / "elsewhere").mkdir()
    output = piped_locally("--name", "Sam", cwd=folder)
    assert "Signed up" in output
    assert output.startswith(f"Games are kept in {folder}/highlow.db\nThat database is new.")
    assert "HIGHLOW_DATABASE_URL" in output
