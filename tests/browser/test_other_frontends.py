from playwright.sync_api import expect


def test_swagger_authorizes_and_creates_a_game_with_no_internet(browser, serve, sqlite_url):
    api = serve(sqlite_url)
    player, requests = api.sign_up(), []
    with browser.new_page() as page:
        page.on("request", lambda request: requests.append(request.url))
        page.goto(f"{api.url}/docs")
        page.get_by_role("button", name="Authorize", exact=True).click()
        page.locator("#auth-bearer-value").fill(player["token"])
        page.get_by_role("button", name="Apply credentials").click()
        page.get_by_role("button", name="Close").last.click()
        page.get_by_text("Start a game", exact=True).click()
        page.get_by_role("button", name="Try it out").click()
        page.get_by_role("button", name="Execute").click()
        expect(page.locator(".live-responses-table")).to_contain_text("in_progress")
    assert len(api.walk("/players/me/games", player)) == 1
    assert [url for url in requests if not url.startswith(api.url)] == []


def test_a_page_on_another_origin_reads_an_errors_code(browser, serve, sqlite_url, tmp_path):
    api, elsewhere = serve(sqlite_url), serve(f"sqlite:///{tmp_path}/other.db")
    script = """async (url) => {
        const headers = {Authorization: "Bearer undefined", "Content-Type": "application/json"};
        const response = await fetch(`${url}/games`, {method: "POST", headers, body: "{}"});
        return [(await response.json()).code, response.headers.has("X-Request-Id")];
    }"""
    with browser.new_page() as page:
        page.goto(f"{elsewhere.url}/health")
        assert page.evaluate(script, api.url) == ["invalid_token", True]
