"""`sevens serve` in real Chromium. Set SEVENS_SCREENSHOTS to a folder to keep pictures."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from sevens_env import GAMES, Action
from sevens_env.histories import read_hands
from tests.cli.web.traffic import leaks
from tests.integration.processes import served

SCREENS = {
    "desktop": {"viewport": {"width": 1360, "height": 800}},
    "phone": {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True},
}
SIDEWAYS = {"width": 740, "height": 360}
NAME = "<img src=x onerror=alert(1)>"
PATIENCE = 240_000
"""Milliseconds. The first table and the first hint may have to wait for the compiler."""
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
LOG_IS_AT_ITS_END = "log.scrollHeight - log.scrollTop - log.clientHeight < 2"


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
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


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

    def mode(self, pause=500):
        """Wait for the next screen, and look at it for some milliseconds of the page's clock."""
        self.page.wait_for_selector("body[data-mode=deciding], body[data-mode=over]")
        self.page.clock.run_for(pause)
        return self.page.get_attribute("body", "data-mode")

    def sit(self, game, players=None):
        if not self.page.locator("#lobby").is_visible():
            self.press("#show-lobby")
        self.press(f"#games input[value={game}]")
        if players:
            self.page.select_option("#size", str(players))
        self.picture(f"{game}-lobby")
        self.press("#sit")
        expect(self.page.locator("#lobby")).to_be_hidden(timeout=PATIENCE)

    def decide(self, *liked):
        """Pick the first cards, or take the first of these choices that is offered."""
        with self.page.expect_response("**/api/move", timeout=60_000):
            if self.page.locator("button.card").count():
                for place in range(int(re.search(r"\d", self.page.inner_text(".prompt"))[0])):
                    key = None if place == 4 else str(place + 1)
                    self.press(f"button.card >> nth={place}", key)
                return self.press("#panel .primary", "Enter")
            offered = self.page.inner_html("#panel .buttons")
            choice = next(each for each in (*liked, "call", "high") if f"choice {each}" in offered)
            return self.press(f".choice.{choice}", choice[0])

    def sees(self, *selectors):
        for selector in selectors:
            expect(self.page.locator(selector).last).to_be_in_viewport(ratio=0.99)

    def picture(self, name):
        width = self.page.evaluate("document.documentElement.scrollWidth")
        assert width <= self.page.viewport_size["width"], name
        if folder := os.environ.get("SEVENS_SCREENSHOTS"):
            self.page.screenshot(path=Path(folder, f"{self.screen}-{name}.png"))

    def heard(self):
        """The server's replies since this was last asked."""
        replies, self.replies = self.replies, []
        return [reply.json() for reply in replies if "/api/hands" not in reply.url]


@pytest.fixture
def person(browser, address, request):
    screen, errors = getattr(request, "param", "desktop"), []
    context = browser.new_context(reduced_motion="reduce", **SCREENS[screen])
    context.clock.install(time=0)
    context.clock.pause_at(60_000)  # The page's timers run only when a test says so.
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


def asks_for_a_hint(person, heading):
    person.press(".hint")
    expect(person.page.locator("#advice thead")).to_contain_text(heading, timeout=PATIENCE)
    person.sees("#advice tbody tr", ".own .card", ".hint")
    person.picture(f"hint-{heading}")


def uses_the_aids(person, decision):
    """In a hand of `passing`. On a desktop, Enter must still play after each of them."""
    page = person.page
    if decision == 0:
        person.press("#show-help")
        expect(page.locator("#help")).to_contain_text("eight ranks apart")
        person.picture("help")
        page.keyboard.press("Escape")
    elif decision == 1:
        asks_for_a_hint(person, "Cards to pass")
    elif decision == 4:
        asks_for_a_hint(person, "For card 1 only")
        person.press("button.card >> nth=6", "7")
        expect(page.locator("#advice")).to_be_hidden()
        person.press("text=Undo", "Backspace")
        expect(page.locator("[aria-pressed=true]")).to_have_count(0)
    elif decision == 6:
        asks_for_a_hint(person, "How often Reader would")
        person.press(".dismiss", "Escape")
        expect(page.locator("#advice")).to_be_hidden()


@pytest.mark.parametrize("person", SCREENS, indirect=True)
@pytest.mark.parametrize("game", GAMES)
def test_a_whole_hand_shows_nothing_that_the_seat_cannot_see(person, game, tmp_path):
    person.replies.clear()
    person.sit(game, 8 if game == "stud8" else None)
    replies, declaration = [], "both" if person.screen == "desktop" else "low"
    while person.mode() == "deciding":
        if game == "passing":
            uses_the_aids(person, len(replies))
        replies.append(person.heard())
        person.picture(f"{game}-{len(replies):02}")
        person.sees(".hint")
        person.decide("raise" if len(replies) == 2 else declaration, declaration)
    person.page.wait_for_function(f"() => {LOG_IS_AT_ITS_END}")
    expect(person.page.locator("#showdown")).to_contain_text("The pot")
    person.picture(f"{game}-showdown")
    hand = read_hands(downloaded(person, tmp_path))[-1]
    assert hand.rules.game == game
    assert f"Your result: {hand.payoffs[0]:+}" == person.page.inner_text(".prompt")
    assert leaks(hand, replies) == []
    if game == "passing":
        assert (0, Action[declaration.upper()]) in hand.actions


@pytest.mark.parametrize("person", SCREENS, indirect=True)
def test_a_recorded_file_is_replayed_both_ways_and_reviewed(person):
    page = person.page
    if page.locator("#lobby").is_visible():
        person.press("#lobby .close")
    person.press("#show-hands")
    page.set_input_files("#file", Path(__file__).parents[1] / "formats/hands_v1.jsonl")
    page.get_by_text("From the file").wait_for()
    refused = {"stage": "First", "refusal": "no such hand"}
    page.route("**/decisions/1?*", lambda route: route.fulfill(json=refused))
    person.press(".hand-list button")
    person.press("[aria-label='Step forward']", "ArrowRight")
    expect(page.locator("#status")).to_contain_text("Step 2 of")
    person.press("[aria-label='Step back']", "ArrowLeft")
    expect(page.locator("#status")).to_contain_text("Step 1 of")
    person.press("[aria-label='Last step']", "End")
    page.wait_for_selector(".review li >> nth=2")
    person.picture("review")
    assert "Not valued: no such hand" in page.inner_text(".review li")
    assert re.search(r"best|cost \d", page.inner_text(".review li >> nth=1"))
    assert page.evaluate("document.querySelector('#status').scrollWidth") <= (
        page.locator("#status").bounding_box()["width"] + 1
    )
    assert "AS " not in page.inner_text("#holding")
    if person.screen == "desktop":
        person.sees("#showdown h2:first-child")

    person.press(".review button")
    expect(page.locator("#status")).to_contain_text("Step 1 of")
    person.sees(".own .card")
    page.select_option("#panel select", "1")
    expect(page.locator(".own .name")).to_have_text("Player 1")
    person.press("text=All cards")
    expect(page.locator("#stage .back")).to_have_count(0)


def test_late_presses_a_reload_and_a_stale_tab_change_nothing(person, address):
    def table():
        return json.loads(page.request.get(f"{address}api/table").text())["table"]

    page = person.page
    page.emulate_media(reduced_motion="no-preference")
    person.sit("stud", 2)
    page.keyboard.press("Escape")
    person.mode()
    expect(page.locator(".seat .name").nth(1)).to_contain_text(NAME)
    before, prompt = table(), page.inner_text("#panel")
    page.reload()
    person.mode()
    assert (table(), page.inner_text("#panel")) == (before, prompt)

    other = page.context.new_page()
    other.goto(address)
    other.wait_for_selector(".choice.call")
    page.bring_to_front()
    person.replies.clear()
    person.decide("raise")  # The answer to it is a second frame.
    skip = page.locator(".skip").bounding_box()
    person.picture("playback")
    person.press(".skip")
    person.mode(pause=150)
    assert skip["y"] + skip["height"] < page.locator("#panel").bounding_box()["y"]
    page.keyboard.press("c")
    page.dblclick(".choice.call")
    person.mode()
    assert len(person.heard()) == 1

    for control in (".choice.call", ".hint"):
        after = table()
        other.click(control)
        expect(other.locator("#notice")).to_contain_text("had already moved on")
        expect(other.locator("#log")).to_have_text(page.text_content("#log"))
        assert table() == after != before
        page.emulate_media(reduced_motion="reduce")
        page.clock.run_for(7000)  # Until the notice has gone.
        person.decide()
        person.mode()


@pytest.mark.parametrize("person", ["phone"], indirect=True)
def test_folding_reviewing_and_dealing_again_on_a_phone_held_sideways(person):
    page = person.page
    page.set_viewport_size(SIDEWAYS)
    person.sit("spit")  # Where a first decision always offers Fold.
    person.mode()
    person.picture("sideways")
    person.sees(".own .card", ".choice", ".hint")
    person.decide("fold")
    assert person.mode() == "over"
    person.press("button:has-text('Review')")
    expect(page.locator(".review li")).to_contain_text("Fold", timeout=PATIENCE)
    person.picture("sideways-review")
    person.press("text=Back to the table")
    person.mode()
    person.press("text=Next hand")
    expect(page.locator("#status")).to_contain_text("Hand 2")
    person.press("#show-lobby")
    expect(page.locator("#leaving")).to_contain_text("drops the hand in progress")
    person.picture("leaving")
    person.sees("#leaving")
