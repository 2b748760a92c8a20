"""`ripeline label` in a process of its own, and Chromium at the size of a laptop or a tablet."""

import re
import subprocess
import sys
import threading
from contextlib import contextmanager

from selenium.webdriver import ActionChains, Keys
from werkzeug.serving import make_server

from export.page.app import HOST, create_app
from tests.edge.page.phone import Phone

LAPTOP, TABLET = (1366, 768, False), (820, 1180, True)
THUMB_PX = 16
EGGS_AT_14_S = (0.449, 0.636), (0.872, 0.633), (0.492, 0.777)  # three in the egg clip, at 14.5 s


@contextmanager
def labelling(*words):
    """The process, with the `address` of its page. It is killed outright if it is still running."""
    command = [sys.executable, "-m", "edge", "label", *map(str, words), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            process.address = re.search(r"http://\S+", process.stdout.readline()).group()
            yield process
        finally:
            process.kill()


@contextmanager
def served(sitting):
    """The address of a page in this process, which starts sooner."""
    server = make_server(HOST, 0, create_app(sitting), threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
    try:
        yield f"http://{HOST}:{server.port}/"
    finally:
        server.shutdown()
        sitting.close()


class Desk(Phone):
    """It counts the taps that it makes."""

    taps = 0

    def tap(self, words, within="body"):
        self.taps += 1
        super().tap(words, within)

    def tap_at(self, x, y, to=None):
        """On the picture, from 0 to 1. With `to`, it drags."""
        self.taps += 1
        pane = self.find(".picture")
        width, height = pane.size["width"], pane.size["height"]
        chain = ActionChains(self.browser, duration=0)
        chain.move_to_element_with_offset(pane, (x - 0.5) * width, (y - 0.5) * height).click_and_hold()
        if to is not None:
            chain.move_by_offset((to[0] - x) * width, (to[1] - y) * height)
        chain.release().perform()

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def count(self, selector):
        return self.browser.execute_script("return document.querySelectorAll(arguments[0]).length", selector)

    def shows(self, count, selector):
        self.until(lambda: self.count(selector) == count)

    def files_in(self, selector):
        """For each part of the screen, the files that its tiles show."""
        script = """return [...document.querySelectorAll(arguments[0])].map(
            (part) => [...part.querySelectorAll(".tile")].map((tile) => tile.title))"""
        return self.browser.execute_script(script, selector)

    def snap(self, name):
        self.until(
            lambda: self.browser.execute_script("return [...document.images].every((i) => i.complete)")
        )
        super().snap(name)

    def wait_for(self, selector):
        """For as long as it takes, unless the page reports trouble."""
        while not self.all(selector):
            assert not [each.text for each in self.all(".fault, #notices")]
            ActionChains(self.browser).pause(0.5).perform()

    def slide(self, selector, share):
        """One tap on a slider's track."""
        self.taps += 1
        track = self.find(selector)
        offset = (share - 0.5) * (track.size["width"] - THUMB_PX)
        ActionChains(self.browser, duration=0).move_to_element_with_offset(track, offset, 0).click().perform()

    def tap_to_a_model(self, places, name):
        """From a few taps on fruit of one class in clutter. Returns how many fruit were found."""
        for number, place in enumerate(places, 1):
            self.tap_at(*place)
            self.shows(number, "polygon")
        self.snap("label-tapped")
        self.tap("Find the rest")
        self.wait_for('aside [href="#groups"]')
        self.snap("label-found")
        words = self.find('aside [href="#groups"]').text
        self.tap(words)
        self.sees("Name the groups")
        self.tap("Select all")
        self.tap("New class…")
        self.press(name, Keys.ENTER)
        self.sees(name, "#classes")
        self.snap("label-named")
        self.tap("Train", "nav")
        self.tap("Train", "main")
        self.wait_for("iframe")
        self.snap("label-finder-report")
        return int(re.search(r"\d+", words).group())
