"""A server that can be restarted, and a person at its page."""

import os
import re
import threading
from pathlib import Path

from playwright.sync_api import expect

from sevens_cli.web.app import LOOPBACK, create_app, listen, server_for
from sevens_cli.web.coach import Coach
from sevens_cli.web.lobby import Lobby
from sevens_cli.web.room import Room
from sevens_env import GAMES, game_rules
from sevens_env.histories.hand_log import HandLog

PATIENCE = 240_000
"""Milliseconds. The first table and the first hint may have to wait for the compiler."""
IS_ON_TOP = """(node) => {
    const { x, y, width, height } = node.getBoundingClientRect();
    return node.contains(document.elementFromPoint(x + width / 2, y + height / 2));
}"""


class Server:
    """What `sevens serve` runs, in a thread. Each `start` is a new one, on the same port."""

    def __init__(self):
        self._listener, self._running = listen(0), None
        self.address = f"http://{LOOPBACK}:{self._listener.getsockname()[1]}/"

    def start(self, *against, game="passing", seed=3, **options):
        self._stop()
        lobby = Lobby(game_rules(game, **options), against or ["caller"])
        self.room = Room(lobby, seed, HandLog())
        coach = Coach({name: "reader" for name in GAMES if name != "mini"}, lobby)
        self._running = server_for(create_app(self.room, coach), self._listener)
        threading.Thread(target=self._running.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self._stop()
        self._listener.close()

    def _stop(self):
        if self._running:
            self._running.shutdown()


class Person:
    """Plays by keyboard and mouse on a desktop, and by touch on a phone."""

    def __init__(self, page, screen, server):
        self.page, self.screen, self.server, self.replies = page, screen, server, []
        self.expected_errors = ()
        page.on("response", lambda reply: "/api/" in reply.url and self.replies.append(reply))

    def visit(self, *against, **settings):
        """Open the page of a new server."""
        self.server.start(*against, **settings)
        self.page.goto(self.server.address)
        self.page.wait_for_selector("#lobby[open]")
        return self.page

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
        self.press("#sit")
        expect(self.page.locator("#lobby")).to_be_hidden(timeout=PATIENCE)
        return self.mode()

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

    def finish_hand(self, *liked):
        while self.mode() == "deciding":
            self.decide(*liked)

    def download(self, folder):
        self.press("#show-hands")
        with self.page.expect_download() as download:
            self.press("#download")
        download.value.save_as(path := folder / "hands.jsonl")
        self.press("#hands .close")
        return path

    def open_file(self, path):
        if self.page.locator("#lobby").is_visible():
            self.press("#lobby .close")
        self.press("#show-hands")
        self.page.wait_for_selector("#hands[open]")
        with self.page.expect_response("**/api/open/*"):
            self.page.set_input_files("#file", path)

    def review(self):
        """The review's text, once it is whole."""
        self.reads("#review", "A cost is", timeout=PATIENCE)
        return self.page.inner_text("#review")

    def reads(self, selector, *texts, timeout=20_000):
        for text in texts:
            expect(self.page.locator(selector)).to_contain_text(text, timeout=timeout)

    def sees(self, *selectors):
        """Each is on the screen, and nothing covers it."""
        for selector in selectors:
            expect(node := self.page.locator(selector).last).to_be_in_viewport(ratio=0.99)
            assert node.evaluate(IS_ON_TOP), selector

    def picture(self, name):
        width = self.page.evaluate("document.documentElement.scrollWidth")
        assert width <= self.page.viewport_size["width"], name
        if folder := os.environ.get("SEVENS_SCREENSHOTS"):
            self.page.screenshot(path=Path(folder, f"{self.screen}-{name}.png"))

    def heard(self):
        """The server's replies since this was last asked."""
        replies, self.replies = self.replies, []
        return [reply.json() for reply in replies if not re.search("/api/(hands|help)", reply.url)]
