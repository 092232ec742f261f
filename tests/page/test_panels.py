"""Skill, statistics and the boards."""

from datetime import timedelta

from playwright.sync_api import expect

from tests.page.playing import (
    button,
    choose_name,
    come_back,
    drop_request,
    erase_storage,
    guess,
    hold,
    press,
    start,
    visit,
)

MARKUP = "<img src=x onerror=alert(1)>"


def test_skill_is_shown_with_no_claim_of_what_changed_it(sam, page, sqlite_api, world):
    world.secret = 50
    start(page, "Easy")
    for _ in range(2):  # On another device.
        world.wait(seconds=1)
        sqlite_api.halve(sqlite_api.start(sam), sam)
    guess(page, 50, "Correct")
    expect(page.locator("#skill-after")).to_have_text("Your skill is 30 of 100.")
    expect(page.locator("#stats p").first).to_have_text("30 of 100")
    expect(page.locator("#board tr.me td")).to_have_text(["1", "Sam", "30"])
    press(page, "Play again", "Give up")
    expect(page.get_by_role("dialog")).to_contain_text("worth 0 towards your skill")


def test_unfinished_games_are_named_as_holding_skill_down(sam, context, sqlite_api, world):
    left = [sqlite_api.play(sqlite_api.start(sam), [50], sam)["game"] for _ in range(2)]
    world.win(sqlite_api, sam, 1)
    page = visit(context)
    expect(page.locator("#unfinished")).to_be_visible()
    expect(page.locator("#unfinished")).to_contain_text("You have 2 unfinished games here")
    for game in left:
        sqlite_api.halve(game, sam)
    come_back(page)
    expect(page.locator("#unfinished")).to_be_hidden()


def test_both_boards_go_on_past_the_top_ten(sam, context, sqlite_api, world):
    for number in range(34):
        world.win(sqlite_api, sqlite_api.sign_up(f"Player {number}"), 1)
    world.win(sqlite_api, sam, 2)
    page = visit(context)
    rows = page.locator("#board tr")
    for ranking, measure in (("Skill", "Skill"), ("Best scores", "Score")):
        press(page, ranking)
        expect(page.locator("#measure")).to_have_text(measure)
        for shown in (10, 30):
            expect(rows).to_have_count(shown + 1)  # And one's own row.
            press(page, "More players")
        expect(rows).to_have_count(35)
        expect(button(page, "More players")).to_be_hidden()
    expect(page.locator("#board-note")).to_have_text("Your rank is 35 of 35 players.")


def test_a_board_never_stands_under_anothers_labels(context, sqlite_api, world, expected):
    expected.append("ERR_FAILED")
    world.win(sqlite_api, sqlite_api.sign_up("Kim"), 1)
    page = visit(context)
    level, note = page.get_by_label("Leaderboard difficulty"), page.locator("#board-note")
    expect(page.locator("#board")).to_contain_text("Kim")
    page.route("**/leaderboards/hard/**", drop_request, times=1)
    level.select_option("hard")
    expect(note).to_have_text("Not loaded.")
    expect(page.locator("#board tr")).to_have_count(0)
    press(page, "Try again")
    expect(note).to_contain_text("No named player")
    release = hold(page, "**/leaderboards/easy/**")
    level.select_option("easy")
    level.select_option("medium")
    expect(note).to_contain_text("No named player")
    with page.expect_request_finished(lambda request: "/easy/" in request.url):
        release()
    start(page, "Medium")
    expect(page.locator("#board tr")).to_have_count(0)


def test_a_board_that_is_left_open_follows_the_players_and_outlasts_a_reload(
    sam, context, sqlite_api, world
):
    world.win(sqlite_api, sam, 2)
    context.clock.install(time=world.now)
    page = visit(context)
    press(page, "Best scores")
    page.get_by_label("Leaderboard difficulty").select_option("hard")
    page.reload()
    expect(page.locator("#board-note")).to_have_text("No named player has won on Hard yet.")
    for name, score, rank in (("Kim", 2, "1"), ("Lee", 1, "2")):
        world.win(sqlite_api, sqlite_api.sign_up(name), score, "hard")
        page.clock.fast_forward("00:59")
        expect(kims := page.locator("#board tr", has_text="Kim")).to_contain_text(f"{rank}Kim")
        if name == "Kim":
            kims.get_by_role("link").focus()
    expect(kims.get_by_role("link")).to_be_focused()


def test_a_returning_player_sees_what_they_play(sam, context, sqlite_api, world):
    world.win(sqlite_api, sam, 2, "hard")
    page = visit(context)
    expect(page.locator("#stats-title")).to_have_text("Your skill on Hard")
    expect(page.locator("#played")).to_have_text("1")
    expect(page.locator("#board tr.me")).to_contain_text("Sam")


def test_a_guest_learns_beforehand_that_a_win_is_not_ranked(page):
    expect(page.get_by_text("Guests are not ranked")).to_be_visible()
    start(page, "Easy")
    choose_name(page, "Sam")
    expect(page.locator("#ownership")).to_contain_text("Started as a guest, so it does not count")


def test_today_says_that_it_is_utc_and_when_it_ends(page, world):
    tomorrow = world.now + timedelta(days=1)
    press(page, "Best scores")
    page.get_by_label("Leaderboard period").select_option(label="Today (UTC)")
    expect(page.locator("#board-note")).to_contain_text(
        f"midnight UTC, which is {tomorrow:%b} {tomorrow.day}, 5:30 AM your time"
    )


def test_numbers_are_separated_and_a_near_certainty_is_not_100_percent(page, sqlite_api):
    for count, attempts, chance in (("4096", 12, "99.98%"), ("65,536", 16, "over 99.99%")):
        page.goto(f"/#game={sqlite_api.start(max=2**attempts, max_attempts=attempts)['id']}")
        expect(page.locator("#outlook")).to_have_text(
            f"{count} numbers left. Chance with perfect play: {chance}."
        )
    guess(page, 32768, "less than 32,768")
    expect(page.locator("#outlook")).to_contain_text("play: 100%.")
    expect(page.locator("#history li")).to_have_text(["32,768 too high"])


def test_a_slight_mistake_is_not_a_cut_from_100_to_100_percent(page, sqlite_api):
    game = sqlite_api.start(max=65535, max_attempts=16)
    sqlite_api.play(game, [32767, 70])
    page.goto(f"/#game={game['id']}")
    expect(page.locator("#moves p").first).to_have_text(
        "32,767 cut your chance to win from 100% to 99.998%. To keep it, guess 32,768."
    )


def test_a_name_full_of_markup_is_text_everywhere(page):
    choose_name(page, MARKUP)
    expect(page.locator("#who")).to_have_text(MARKUP)
    start(page, "Easy")
    guess(page, 70, "Correct")
    expect(page.locator("#board tr.me")).to_contain_text(MARKUP)
    expect(page.locator("#records tr").first).to_contain_text(MARKUP)
    expect(page.locator("#chart li")).to_have_text(["Score 11 win"])
    erase_storage(page)
    expect(page.locator("#ownership")).to_have_text(f"This is {MARKUP}'s game.")
    expect(page.locator("main img")).to_have_count(0)
