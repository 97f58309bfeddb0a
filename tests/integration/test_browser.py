"""`sevens serve` in real Chromium. Set SEVENS_SCREENSHOTS to a folder to keep pictures."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from sevens_env import GAMES
from sevens_env.histories import read_hands
from tests.cli.web.traffic import leaks
from tests.integration.processes import served

SCREENS = {
    "desktop": {"viewport": {"width": 1360, "height": 800}},
    "phone": {"viewport": {"width": 375, "height": 700}, "has_touch": True, "is_mobile": True},
}
NAME = "<img src=x onerror=alert(1)>"
PATIENCE = 240_000
"""Milliseconds. The first table and the first hint may have to wait for the compiler."""


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    (style := tmp_path_factory.mktemp("styles") / f"{NAME}.toml").write_text('like = "caller"')
    flags = "--seed", "3", "--against", str(style), "reader", "--hints", "reader"
    with served([sys.executable, "-m", "sevens_cli"], *flags) as found:
        yield found


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program and not os.environ.get("CI"):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


class Person:
    """Plays by keyboard and mouse on a desktop, and by touch on a phone."""

    def __init__(self, page, screen):
        self.page, self.screen, self.replies = page, screen, []
        page.on("response", lambda reply: "/api/" in reply.url and self.replies.append(reply))

    def press(self, selector, key=None):
        control = self.page.locator(selector).first
        if self.screen == "phone":
            control.tap()
        elif key:
            expect(control).to_be_enabled()
            self.page.keyboard.press(key)
        else:
            control.click()

    def mode(self):
        self.page.wait_for_selector("body[data-mode=deciding], body[data-mode=over]")
        return self.page.get_attribute("body", "data-mode")

    def sit(self, game):
        if not self.page.locator("#lobby").is_visible():
            self.press("#show-lobby")
        self.press(f"#games input[value={game}]")
        self.picture(f"{game}-lobby")
        self.press("#sit")
        expect(self.page.locator("#lobby")).to_be_hidden(timeout=PATIENCE)

    def decide(self):
        cards = self.page.locator("button.card")
        if not cards.count():
            choice = "call" if self.page.locator(".choice.call").count() else "high"
            return self.press(f".choice.{choice}", choice[0])
        for place in range(int(re.search(r"\d", self.page.inner_text(".prompt"))[0])):
            self.press(f"button.card >> nth={place}", str(place + 1) if place % 2 else None)
        return self.press("#panel .primary", "Enter")

    def picture(self, name):
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth"), name
        if folder := os.environ.get("SEVENS_SCREENSHOTS"):
            self.page.screenshot(path=Path(folder, f"{self.screen}-{name}.png"), full_page=True)

    def heard(self):
        """The server's replies since this was last asked."""
        replies, self.replies = self.replies, []
        return [reply.json() for reply in replies if "/api/hands" not in reply.url]


@pytest.fixture
def person(browser, address, request):
    screen, errors = getattr(request, "param", "desktop"), []
    context = browser.new_context(reduced_motion="reduce", **SCREENS[screen])
    page = context.new_page()
    page.set_default_timeout(PATIENCE)
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("request", lambda sent: sent.url.startswith(address) or errors.append(sent.url))
    page.goto(address)
    page.wait_for_selector("body[data-mode]")
    yield Person(page, screen)
    context.close()
    assert [
        error for error in errors if "409" not in error or "stale" not in request.node.name
    ] == []


def downloaded(person, folder):
    person.press("#show-hands")
    with person.page.expect_download() as download:
        person.press("#download")
    download.value.save_as(path := folder / "hands.jsonl")
    return path


@pytest.mark.parametrize("person", SCREENS, indirect=True)
@pytest.mark.parametrize("game", GAMES)
def test_a_whole_hand_shows_nothing_that_the_seat_cannot_see(person, game, tmp_path):
    person.replies.clear()
    person.sit(game)
    replies = []
    while person.mode() == "deciding":
        if game == "passing" and len(replies) in (1, 6):
            person.press(".hint", "?")
            person.page.wait_for_selector("#advice tbody tr")
        replies.append(person.heard())
        person.picture(f"{game}-{len(replies):02}")
        if person.screen == "phone":  # Or two taps on one button would be a double tap.
            person.page.wait_for_timeout(450)
        with person.page.expect_response("**/api/move", timeout=60_000):
            person.decide()
    expect(person.page.locator("#showdown")).to_contain_text("The pot")
    person.picture(f"{game}-showdown")
    hand = read_hands(downloaded(person, tmp_path))[-1]
    assert hand.rules.game == game
    assert f"Your result: {hand.payoffs[0]:+}" == person.page.inner_text(".prompt")
    assert leaks(hand, replies) == []


@pytest.mark.parametrize("person", SCREENS, indirect=True)
def test_a_recorded_file_is_replayed_both_ways_and_reviewed(person):
    page = person.page
    if page.locator("#lobby").is_visible():
        person.press("#lobby .close")
    person.press("#show-hands")
    page.set_input_files("#file", Path(__file__).parents[1] / "formats/hands_v1.jsonl")
    page.get_by_text("From the file").wait_for()
    person.press(".hand-list button")
    person.press("[aria-label='Step forward']", "ArrowRight")
    expect(page.locator("#status")).to_contain_text("step 2 of")
    person.press("[aria-label='Step back']", "ArrowLeft")
    expect(page.locator("#status")).to_contain_text("step 1 of")
    person.press("[aria-label='Last step']", "End")
    page.wait_for_selector(".review li >> nth=2")
    person.picture("review")
    assert re.search(r"best|cost \d", page.inner_text(".review li"))


def test_a_reload_a_double_click_and_a_stale_tab_change_nothing(person, address):
    def table():
        return json.loads(page.request.get(f"{address}api/table").text())["table"]

    page = person.page
    person.sit("spit")
    person.mode()
    expect(page.locator(".seat .name").nth(1)).to_contain_text(NAME)
    before, prompt = table(), page.inner_text("#panel")
    page.reload()
    person.mode()
    assert (table(), page.inner_text("#panel")) == (before, prompt)

    other = page.context.new_page()
    other.goto(address)
    other.wait_for_selector(".choice.call")
    person.replies.clear()
    page.bring_to_front()
    page.dblclick(".choice.call", delay=60)
    person.mode()
    assert len(person.heard()) == 1
    after = table()
    other.click(".choice.call")
    expect(other.locator("#notice")).to_contain_text("had already moved on")
    assert table() == after != before
