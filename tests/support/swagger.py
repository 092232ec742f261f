"""Swagger, as a person works it who copies nothing from one answer into the next request."""

import json

from playwright.sync_api import expect

from tests.support.api import middle


def execute(page, block, body=None):
    """Open a route, press Execute, and return the status and the answer."""
    if "is-open" not in block.get_attribute("class"):
        block.locator(".opblock-summary-control").click()
    button = block.locator("button.execute")  # Finding it by its role is slow on so large a page.
    expect(button).to_be_visible()
    if body:
        block.locator("textarea").fill(json.dumps(body))
    with page.expect_response(lambda each: each.request.resource_type == "fetch") as answer:
        button.click()
    response = answer.value
    expect(block.locator(".live-responses-table")).to_contain_text(response.headers["x-request-id"])
    return response.status, None if response.status == 204 else response.json()


def take_first_steps(page):
    """Follow the introduction, pressing Execute twice, and return the game that was won."""

    def execute_twice(block, body=None):
        return [execute(page, block, body)[1] for _ in range(2)]

    sign_up, start, guess, board = (page.locator(".opblock").nth(each) for each in range(4))
    page.once("dialog", lambda dialog: dialog.accept())
    player, refusal = execute_twice(sign_up, {"name": "Sam"})
    assert "token" not in refusal
    _, game = execute_twice(start)
    game = execute_twice(guess)[1]["game"]
    while game["status"] == "in_progress":
        game = execute(page, guess, {"guess": middle(game)})[1]["game"]
    own_row = execute_twice(board)[1]["me"]
    assert (own_row["player"]["id"], own_row["skill"]) == (player["id"], 10)
    return game
