"""Swagger, as a person works it."""

import json

from playwright.sync_api import expect

from tests.support.api import middle


def authorize(page, token):
    page.get_by_role("button", name="Authorize", exact=True).click()
    if page.get_by_role("button", name="Remove authorization").count():
        page.get_by_role("button", name="Remove authorization").click()
    page.locator("#auth-bearer-value").fill(token)
    page.get_by_role("button", name="Apply credentials").click()
    page.get_by_role("button", name="Close").last.click()


def execute(page, block, game=None, body=None):
    """Open a route, press Execute, and return the status and the answer."""
    if "is-open" not in block.get_attribute("class"):
        block.locator(".opblock-summary-control").click()
    button = block.get_by_role("button", name="Execute")
    expect(button).to_be_visible()
    if (box := block.get_by_placeholder("game_id")).count():
        box.fill(game["id"])
    if body:
        block.locator("textarea").fill(json.dumps(body))
    page.wait_for_timeout(500)  # Swagger takes up what is typed only after a pause.
    with page.expect_response(lambda each: each.request.resource_type == "fetch") as answer:
        button.click()
    status = answer.value.status
    expect(block.locator(".live-responses-table")).to_contain_text(str(status))
    return status, None if status == 204 else answer.value.json()


def take_first_steps(page):
    """Follow the introduction, and return the game that was won."""
    sign_up, start, guess, board = (page.locator(".opblock").nth(each) for each in range(4))
    _, player = execute(page, sign_up)
    authorize(page, player["token"])
    _, game = execute(page, start)
    while game["status"] == "in_progress":
        game = execute(page, guess, game, {"guess": middle(game)})[1]["game"]
    own_row = execute(page, board)[1]["me"]
    assert (own_row["player"]["id"], own_row["skill"]) == (player["id"], 10)
    expect(board.locator(".live-responses-table")).to_contain_text(player["name"])
    return game
