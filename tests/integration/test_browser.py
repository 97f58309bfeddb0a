"""The table in real Chromium. Set SEVENS_SCREENSHOTS to a folder to keep pictures."""

import os
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from sevens_env import GAMES, Action
from sevens_env.histories import read_hands, write_hands
from tests.cli.web.traffic import leaks
from tests.env.words.showdowns import played
from tests.integration.browsing import PATIENCE, Person, Server

SCREENS = {
    "desktop": {"viewport": {"width": 1360, "height": 800}},
    "phone": {"viewport": {"width": 375, "height": 553}, "has_touch": True, "is_mobile": True},
}
SIDEWAYS = {"width": 740, "height": 360}
NAME = "<img src=x onerror=alert(1)>"
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
LOG_IS_AT_ITS_END = "log.scrollHeight - log.scrollTop - log.clientHeight < 2"
CUT_NAMES = "(names) => names.filter((name) => name.scrollWidth > name.clientWidth).length"
on_both = pytest.mark.parametrize("person", SCREENS, indirect=True)
on_a_phone = pytest.mark.parametrize("person", ["phone"], indirect=True)


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program and not os.environ.get("CI"):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def person(browser, request):
    screen, errors, server = getattr(request, "param", "desktop"), [], Server()
    context = browser.new_context(reduced_motion="reduce", **SCREENS[screen])
    context.clock.install(time=0)
    context.clock.pause_at(60_000)  # The page's timers run only when a test says so.
    page = context.new_page()
    page.set_default_timeout(PATIENCE)
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("request", lambda sent: sent.url.startswith(server.address) or errors.append(sent.url))
    yield (person := Person(page, screen, server))
    context.close()
    server.close()
    assert [e for e in errors if not any(part in e for part in person.expected_errors)] == []


def asks_for_a_hint(person, advice):
    person.press(".hint")
    person.reads("#advice h2", advice, timeout=PATIENCE)
    person.reads("#advice", "for the whole hand", "95% range", "as Reader would")
    assert "_" not in person.page.inner_text("#advice")
    person.sees("#advice h2", "#advice tbody tr:first-child", ".own .card", ".hint")
    person.picture(f"hint-{person.page.inner_text('.step').split()[0].lower()}")


def uses_the_aids(person, decision):
    """In a hand of `passing`. On a desktop, Enter must still play after each of them."""
    page = person.page
    if decision == 0:
        assert page.locator(".name span").evaluate_all(CUT_NAMES) == 0
        if person.screen == "phone":
            person.reads("#stage", "Low builder 1", "Low builder 6")
        person.press("#show-help")
        person.reads("#help", "The goal", "order of play", "Full house", "Piggy", "eight ranks")
        person.sees("#help-title", "#rulebook h3:first-child", "#help .close")
        person.picture("help")
        page.keyboard.press("Escape")
    elif decision == 1 and person.screen == "desktop":  # It is the slowest of the hints.
        asks_for_a_hint(person, "Pass ")
    elif decision == 4:
        asks_for_a_hint(person, "as card 1")
        person.press("button.card >> nth=6", "7")
        expect(page.locator("#advice")).to_be_hidden()
        person.press("text=Undo", "Backspace")
        expect(page.locator("[aria-pressed=true]")).to_have_count(0)
    elif decision == 6:
        asks_for_a_hint(person, re.compile("Hint: (Check|Bet|Fold|Call|Raise)"))
        person.press(".dismiss", "Escape")
        expect(page.locator("#advice")).to_be_hidden()


@pytest.mark.parametrize(
    ("person", "game"),
    [("desktop", "passing"), *(("phone", game) for game in GAMES)],
    indirect=["person"],
)
def test_a_whole_hand_shows_nothing_that_the_seat_cannot_see(person, game, tmp_path):
    page = person.visit("archetypes")
    person.picture("lobby")
    person.replies.clear()
    person.sit(game, 8 if game == "stud8" else 2 if person.screen == "desktop" else None)
    replies, declaration = [], "both" if person.screen == "desktop" else "low"
    while person.mode() == "deciding":
        if game == "passing":
            uses_the_aids(person, len(replies))
        replies.append(person.heard())
        person.picture(f"{game}-{len(replies):02}")
        if page.locator("#advice").is_hidden():
            person.sees(".prompt", ".hint", ".own .card")
        person.decide("raise" if len(replies) == 2 else declaration, declaration)
    page.wait_for_function(f"() => {LOG_IS_AT_ITS_END}")
    person.reads("#showdown", "The pot")
    person.picture(f"{game}-showdown")
    (hand,) = read_hands(person.download(tmp_path))
    assert hand.rules.game == game
    assert f"Your result: {hand.payoffs[0]:+}" == page.inner_text(".prompt")
    assert leaks(hand, replies) == []
    if game == "passing":
        assert (0, Action[declaration.upper()]) in hand.actions


@on_both
def test_enter_on_a_card_only_chooses_it_and_fold_has_its_own_place(person):
    page = person.visit("random", game="mini", seed=1)
    person.sit("mini")
    person.heard()
    page.focus("button.card")
    for key in ("Enter", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("button.card").nth(1)).to_have_attribute("aria-pressed", "true")
    assert person.heard() == []
    person.press("#panel .primary")
    places = {}
    while not {"Check", "Call", "Fold"} <= set(places):
        if person.mode() == "over":
            with page.expect_response("**/api/deal"):
                person.press("text=Next hand")
            continue
        for choice in page.locator(".choice").all():
            box = choice.bounding_box()
            places[choice.inner_text().split()[0][:5].removesuffix("F")] = box["x"], box["width"]
        person.decide()
    assert places["Check"] == places["Call"]
    assert sum(places["Fold"]) < places["Check"][0]


@on_both
def test_a_review_is_the_same_after_a_download_and_a_restart(person, tmp_path):
    def seen():
        review = person.review()
        person.sees(".review li:first-child")
        person.picture("review")
        page.keyboard.press("End")
        return review, page.inner_text("#stage"), page.inner_text("#showdown")

    page = person.visit("caller", game="mini")
    person.sit("mini")
    person.finish_hand("both")
    result = page.inner_text(".prompt").split()[-1]
    person.press("button:has-text('Review')")
    before = seen()
    costs = [
        float(text.partition("cost")[2] or 0) for text in page.locator(".cost").all_inner_texts()
    ]
    assert costs == sorted(costs, reverse=True)
    assert costs[0] > costs[-1]
    assert page.locator(".review .wild").count() > 0
    assert "Caller" in before[1]
    assert "stands in" not in before[0]
    path = person.download(tmp_path)

    person.visit("random", game="mini", seed=4)
    person.open_file(path)
    person.reads(".hand-list button", result)
    person.press(".hand-list button")
    assert seen() == before


@on_a_phone
def test_a_tab_that_is_open_across_a_restart_seats_whom_it_chose(person, tmp_path):
    person.expected_errors = "400", "409"
    (style := tmp_path / "uncle.toml").write_text('like = "caller"')
    page = person.visit(str(style), game="mini")
    page.select_option("#opponents select", label="uncle")
    person.server.start("random", "caller", game="mini")
    person.press("#sit")
    person.reads("#lobby .problem", "uncle is not among this server's opponents")
    person.sees("#lobby .problem")
    page.select_option("#opponents select", label="Champion")
    person.server.start(str(style), game="mini")
    person.sit("mini")
    person.finish_hand()
    assert person.server.room.played[0].policies == ("", "champion")
    person.server.start()
    person.press("text=Next hand")
    person.reads("#notice", "the server was restarted")
    person.sees("text=Take a seat >> nth=0")


@on_a_phone
def test_the_page_finds_out_what_became_of_a_move(person):
    def drop_the_reply(route):
        route.fetch()
        route.abort()

    person.expected_errors = ("ERR_FAILED",)
    page = person.visit()
    person.sit("stud", 2)
    page.route("**/api/move", lambda route: route.abort(), times=1)
    person.press(".choice.call")
    person.reads("#notice", "Nothing was played")
    person.mode()
    person.reads(".step", "round 1")
    page.route("**/api/move", drop_the_reply, times=1)
    page.route("**/api/table", lambda route: route.abort(), times=1)
    person.press(".choice.call")
    person.reads("#notice", "Waiting to hear")
    page.clock.run_for(2000)
    person.reads("#notice", "that was played")
    person.reads(".step", "round 2")


@on_a_phone
def test_going_broke_is_told_and_the_buy_in_is_offered(person):
    page = person.visit(game="stud", stack=2, seed=1)
    person.sit("stud", 4)
    person.finish_hand()
    person.reads(".prompt", "You have no tokens left")
    person.sees("text=Buy in for 2")
    person.picture("broke")
    person.press("text=Buy in for 2")
    person.reads("#log", "You buy in again for 2")
    assert "Hand 2" in page.inner_text("#status")


@on_both
def test_every_pot_is_explained(person, tmp_path):
    reasons = {
        "side pots": ["The main pot: 24", "Side pot 1: 6", "went all-in for less", "takes back 4"],
        "all bust": ["the busts are set aside"],
        "kicker": ["Four aces, king kicker", "Four aces, queen kicker", "king beats queen"],
        "piggy": ["the Piggy wins"],
    }
    write_hands(path := tmp_path / "a.jsonl", [played(name).hand_records()[0] for name in reasons])
    page = person.visit()
    unvalued = {"stage": "First", "refusal": "no such hand", "assumes": ""}
    page.route("**/decisions/*", lambda route: route.fulfill(json=unvalued))
    person.open_file(path)
    for number, (name, texts) in enumerate(reasons.items()):
        if number:
            person.press("#show-hands")
        person.press(f".hand-list button >> nth={number}")
        person.reads("#status", f"hand {number + 1}Step 1 of")
        person.press("[aria-label='Last step']", "End")
        person.reads("#showdown", *texts)
        expect(page.locator(".winner em")).to_have_count(0)
        assert "Not valued: no such hand" in person.review()
        person.picture(name.replace(" ", "-"))
        if name == "side pots":
            person.reads(".winners", "The main pot: 24", "Side pot 1: 6", "takes back 4")
            person.reads(".pot", "Pot 30")


@on_a_phone
def test_the_lobby_tells_the_rules_in_force_and_keeps_choices(person):
    page = person.visit(wild_ranks="2", passes=[], composites=False, ante=20)
    person.reads("#games label:has(:checked)", "one by one; twos are wild", "Ante 20")
    page.select_option("#size", "3")
    page.select_option("#opponents select >> nth=1", label="Random")
    person.press("#learn")
    person.reads("#help", "for 3 players", "All twos are wild", "an ante of 20")
    assert not re.search("sevens|passes|last pass", page.inner_text("#help"))
    person.press("#help .close")
    person.press("#games input[value=mini]")
    person.sit("stud")
    assert page.locator(".name").all_text_contents() == ["You", "Caller", "Random"]
    person.finish_hand()
    person.sit("passing")
    person.reads("#status", "Hand 2")
    person.finish_hand("fold")
    person.press("button:has-text('Review')")
    person.reads("#status", "Replay of hand 2")


def test_a_recorded_file_is_replayed_both_ways_and_an_empty_one_is_named(person, tmp_path):
    person.expected_errors = ("400",)
    page = person.visit()
    (empty := tmp_path / "none.phh").touch()
    person.open_file(empty)
    person.reads("#hands .problem", "none.phh was not opened: the file is empty")
    page.set_input_files("#file", Path(__file__).parents[1] / "formats/hands_v1.jsonl")
    unvalued = {"stage": "First", "refusal": "no such hand", "assumes": ""}
    page.route("**/decisions/*", lambda route: route.fulfill(json=unvalued))
    person.press(".hand-list button")
    person.press("[aria-label='Step forward']", "ArrowRight")
    person.reads("#status", "Step 2 of")
    person.press("[aria-label='Step back']", "ArrowLeft")
    person.reads("#status", "Step 1 of")
    person.press("[aria-label='Last step']", "End")
    person.sees("#showdown h2:first-child")
    person.press(".review button")
    person.reads("#status", "Step 1 of")
    page.select_option("#panel select", "1")
    expect(page.locator(".own .name")).to_have_text("Player 1")
    person.press("text=All cards")
    expect(page.locator("#stage .back")).to_have_count(0)


def test_late_presses_a_reload_and_a_stale_tab_change_nothing(person, tmp_path):
    def table():
        return person.server.room.state()["turn"]

    person.expected_errors = ("409",)
    (style := tmp_path / f"{NAME}.toml").write_text('like = "caller"')
    page = person.visit(str(style))
    person.sit("stud", 2)
    expect(page.locator(".seat .name").nth(1)).to_contain_text(NAME)
    before, prompt = table(), page.inner_text("#panel")
    page.reload()
    person.mode()
    assert (table(), page.inner_text("#panel")) == (before, prompt)

    other = page.context.new_page()
    other.goto(person.server.address)
    other.wait_for_selector(".choice.call")
    page.bring_to_front()
    page.emulate_media(reduced_motion="no-preference")
    person.replies.clear()
    person.decide("raise")  # The answer to it is a second frame.
    skip = page.locator(".skip").bounding_box()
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


@on_a_phone
def test_folding_reviewing_and_dealing_again_on_a_phone_held_sideways(person):
    person.page.set_viewport_size(SIDEWAYS)
    person.visit()
    person.sit("spit", 2)  # Where a first decision always offers Fold.
    person.picture("sideways")
    person.sees(".own .card", ".prompt", ".choice", ".hint")
    person.decide("fold")
    assert person.mode() == "over"
    person.press("button:has-text('Review')")
    assert "Fold" in person.review()
    person.sees(".review li")
    person.picture("sideways-review")
    person.press("text=Back to the table")
    person.mode()
    person.press("text=Next hand")
    person.reads("#status", "Hand 2")
    person.press("#show-lobby")
    person.reads("#leaving", "resets the stacks")
    person.sees("#leaving")
