"""Coming back to games, other people's games, and custom ones."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.page.playing import (
    button,
    come_back,
    drop_request,
    guess,
    press,
    set_for_friend,
    start,
    stored,
    visit,
)
from tests.support.api import ok


def fill(page, **texts):
    for label, text in texts.items():
        page.locator("#setup").get_by_label(label.replace("_", " ")).fill(text)


def visit_with(page, **storage):
    page.evaluate(
        """storage => {
            localStorage.clear();
            for (const key in storage) localStorage.setItem(`highlow:/:${key}`, storage[key]);
        }""",
        storage,
    )
    page.goto("about:blank")
    page.goto("/")


def test_a_reload_and_a_new_visit_resume_the_game(page):
    start(page, "Easy")
    guess(page, 50, "Too low")
    for return_to_it in (page.reload, lambda: page.goto("/")):
        return_to_it()
        expect(page.locator("#history li")).to_have_text(["50 too low"])
    guess(page, 70, "Correct")


@pytest.mark.parametrize(("changed", "proof"), [(False, "never changed"), (True, "does not match")])
def test_what_version_1_0_stored_still_works(sam, page, sqlite_api, changed, proof):
    game = sqlite_api.start(sam)
    # Another game's commitment stands for a number that was changed.
    commitment = (sqlite_api.start() if changed else game)["commitment"]
    visit_with(page, token=sam["token"], game=game["id"], commitment=commitment)
    expect(page.locator("#who")).to_have_text("Sam")
    guess(page, 70, "Correct")
    expect(page.locator("#proof")).to_contain_text(proof)
    assert page.url == f"{sqlite_api.url}/#game={game['id']}"
    assert stored(page, "token") == sam["token"]


def test_what_version_1_1_stored_still_works(page, sqlite_api, world):
    sam = sqlite_api.sign_up("Sam")
    won = world.win(sqlite_api, sam, 1)["game"]
    as_guest = sqlite_api.play(sqlite_api.start(difficulty="hard"), [50])["game"]
    last = sqlite_api.start(sam)
    games = [
        {"commitment": game["commitment"], "id": game["id"], "owned": bool(game["player"])}
        for game in (last, as_guest, won)
    ]
    skill = {"game": won["id"], "player": sam["id"], "difficulty": "easy", "played": 1}
    skill |= {"from": 0, "to": 10}
    games, skill = (json.dumps(value, separators=(",", ":")) for value in (games, skill))
    visit_with(page, token=sam["token"], name="Sam", games=games, skill=skill)
    expect(page.locator("#who")).to_have_text("Sam")
    guess(page, 70, "Correct")
    expect(page.locator("#proof")).to_contain_text("never changed")
    assert page.url.endswith(last["id"])
    page.get_by_role("link", name="Hard, unfinished after 1 attempt Resume").click()
    expect(page.locator("#difficulty")).to_have_text("Hard")
    guess(page, 70, "Correct")
    assert (stored(page, "token"), stored(page, "skill")) == (sam["token"], None)


@pytest.mark.parametrize("who", ["guest", "sam"])
def test_a_friends_link_strands_no_game_of_ones_own(request, context, sqlite_api, who):
    if who == "sam":
        request.getfixturevalue("sam")
    page = visit(context)
    start(page, "Hard")
    guess(page, 50, "Too low")
    page.goto(f"/#game={sqlite_api.start(min=-5, max=5, secret=-2)['id']}")
    expect(page.locator("#ownership")).to_contain_text("anyone who has the link can play it")
    guess(page, -2, "Correct")
    press(page, "Play a new number")
    page.goto("/")
    page.get_by_role("link", name="Hard, unfinished after 1 attempt Resume").click()
    expect(page.locator("#difficulty")).to_have_text("Hard")
    guess(page, 70, "Correct")
    expect(page.locator("#proof")).to_contain_text("never changed")
    page.get_by_role("link", name="Custom, -5 to 5, won with a score of 1 Review").press("Enter")
    expect(page.locator("#moves")).to_contain_text("-2 was correct")


def test_a_players_games_are_listed_on_any_device(sam, context, sqlite_api, world):
    sqlite_api.guess(sqlite_api.start(sam, difficulty="hard"), 50, sam)
    for score in range(1, 8):
        world.win(sqlite_api, sam, score)
        sqlite_api.start(sam)  # With no move, it counts for nothing.
    page = visit(context)
    verbs = page.locator("#game-list .verb")
    expect(verbs).to_have_text(["Resume"] + ["Review"] * 5)
    press(page, "More games")
    expect(verbs).to_have_text(["Resume"] + ["Review"] * 7)
    expect(button(page, "More games")).to_be_hidden()
    page.get_by_role("link", name="score of 3").click()
    expect(page.locator("#moves li")).to_have_count(3)


def test_a_game_that_is_not_ones_own_says_so(page, sqlite_api, world):
    page.goto(f"/#game={sqlite_api.start(sqlite_api.sign_up('سام'))['id']}")
    expect(page.locator("#ownership")).to_contain_text("This is سام's game. Only they can play it")
    expect(page.locator("#ownership bdi")).to_have_text("سام")
    expect(page.get_by_label("Your guess")).to_be_hidden()
    page.goto(f"/#game={world.win(sqlite_api, None, 2)['game']['id']}")
    expect(page.locator("#ownership")).to_have_text("This is a guest's game, played elsewhere.")
    expect(page.locator("#again")).to_have_text("Play a new number")


def test_a_damaged_link_never_opens_another_game(page, sqlite_api, expected):
    expected.append("404")
    start(page, "Easy")
    guess(page, 50, "Too low")
    for limit, tail in enumerate((".", ")", "%29,", "_"), start=2):
        game = sqlite_api.start(max_attempts=limit)
        page.goto(f"/#game={game['id']}{tail}")
        expect(page.locator("#attempts")).to_have_text(f"0 of {limit}")
    for broken in (game["id"][:-1], "", "../players"):
        page.goto("about:blank")
        page.goto(f"/#game={broken}")
        expect(page.get_by_role("alert")).to_contain_text("not on this server")
        expect(page.locator("#menu")).to_be_visible()


def test_a_tab_catches_up_on_return_and_on_a_move(page, sqlite_api, expected):
    expected.append("409")
    start(page, "Easy")
    guess(page, 50, "Too low")
    game = {"id": page.url.split("=")[1]}
    sqlite_api.guess(game, 80)
    page.keyboard.type("6")
    come_back(page)
    expect(page.locator("#headline")).to_have_text("51 to 79")
    expect(page.locator("#message")).to_be_empty()
    expect(page.get_by_label("Your guess")).to_have_value("6")
    sqlite_api.guess(game, 70)
    page.keyboard.type("5\n")
    expect(page.locator("#headline")).to_have_text("Found it: 70")


def test_a_custom_game_is_set_up_from_the_menu(page, expected):
    expected.append("422")
    press(page, "Custom game")
    fill(page, Lowest="-10", Highest="1o00", Attempts="3")
    press(page, "Start")
    expect(page.locator("#setup-note")).to_contain_text("Highest: Must be a whole number")
    expect(page.locator("#max")).to_have_attribute("aria-invalid", "true")
    fill(page, Highest="1,000")
    press(page, "Start")
    expect(page.locator("#setup-note")).to_contain_text("without commas")
    fill(page, Highest="-20")
    press(page, "Start")
    expect(page.locator("#setup-note")).to_contain_text("Highest: Must be above the lowest number")
    fill(page, Highest="1000")
    press(page, "Start")
    expect(page.locator("#headline")).to_have_text("-10 to 1000")
    expect(page.locator("#attempts")).to_have_text("0 of 3")
    expect(page.locator("#message")).to_be_empty()


def test_a_friend_plays_hours_later_with_no_clock_while_the_maker_watches(
    sam, page, browser, world, expected
):
    expected += ["422", "ERR_FAILED"]
    press(page, "Set a number for a friend")
    fill(page, The_number="142")
    press(page, "Make the link")
    expect(page.locator("#setup-note")).to_contain_text("The number: Must be from 1 to 100")
    link = set_for_friend(page, 42)
    world.wait(hours=3)
    with browser.new_context() as elsewhere:
        friend = visit(elsewhere, link)
        expect(friend.get_by_role("timer")).to_be_hidden()
        expect(friend.locator("#message")).to_contain_text("may have chosen its number")
        page.route("**/games/*", drop_request)
        expect(page.get_by_role("alert")).to_be_visible()
        page.unroute("**/games/*")
        guess(friend, 50, "Too high")
        expect(page.locator("#history li")).to_have_text(["50 too high"])
        expect(page.get_by_role("alert")).to_be_hidden()
        guess(friend, 42, "Correct! The number is 42. You found it in 2 attempts.")
        friend.reload()
        expect(friend.locator("#headline")).to_have_text("Found it: 42")
        expect(friend.get_by_role("timer")).to_be_hidden()
    expect(page.locator("#headline")).to_have_text("Found it: 42")
    expect(page.locator("#ownership")).to_have_text("You set this for a friend.")
    press(page, "Menu", "Set a number for a friend")
    expect(page.locator("#chosen")).to_have_value("")


def test_what_version_1_2_stored_outlasts_thirty_more_games(page, sqlite_api, world):
    def entry(game, **more):
        return {"id": game["id"], "commitment": game["commitment"], "owned": False} | more

    day = page.evaluate("new Date().toLocaleDateString('sv')")
    world.secret = ok(sqlite_api.get("/daily", params={"day": day}))["min"]
    daily = sqlite_api.halve(ok(sqlite_api.post("/daily", json={"day": day}), 201))["game"]
    world.secret = 70
    left = sqlite_api.play(sqlite_api.start(difficulty="hard"), [50])["game"]
    games = [entry(world.win(sqlite_api, None, 1)["game"], day=None) for _ in range(27)]
    games += [entry(left, day=None), entry(daily, day=day)]
    games += [entry(sqlite_api.start(secret=9), day=None, forFriend=True)]
    visit_with(page, games=json.dumps(games))
    expect(page.locator("#game-list")).to_be_visible()
    for _ in range(3):  # Each would have pushed one of the three out.
        start(page, "Easy")
        guess(page, 70, "Correct")
        expect(page.get_by_role("timer")).to_be_visible()
        press(page, "Menu")
    page.reload()
    expect(page.locator("#game-list")).to_contain_text("Set for a friend")
    expect(page.locator("#game-list")).to_contain_text("Hard, unfinished")
    expect(button(page, "Review today's game")).to_be_visible()
    assert len(json.loads(stored(page, "games"))) == 30


def test_the_maker_of_a_link_finds_it_again_and_cannot_spoil_it(page, context):
    context.grant_permissions(["clipboard-read", "clipboard-write"])
    start(page, "Hard")
    guess(page, 50, "Too low")
    press(page, "Menu", "Set a number for a friend")
    link = set_for_friend(page, 42)
    page = visit(context)
    expect(page.locator("#difficulty")).to_have_text("Hard")
    page.get_by_role("link", name=re.compile("Set for a friend, 1 to 100.*Watch")).click()
    expect(page.locator("#ownership")).to_contain_text("You set this for a friend")
    expect(page.get_by_label("Your guess")).to_be_hidden()
    press(page, "Copy to share")
    expect(page.locator("#share-note")).to_have_text("Copied.")
    assert page.evaluate("navigator.clipboard.readText()") == link == page.url
