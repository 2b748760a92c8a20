"""Chromium at the size of a phone."""

import os
import shutil
from pathlib import Path

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

CHROMIUM, DRIVER = shutil.which("chromium"), shutil.which("chromedriver")
WIDTH, HEIGHT = 390, 760
PATIENCE_S = 120

_OFFLINE = "background-networking", "component-update", "sync", "quic", "gpu", "dev-shm-usage"


class Phone:
    def __init__(self, downloads, width=WIDTH, height=HEIGHT, touch=True):
        self.width = width
        options = webdriver.ChromeOptions()
        options.binary_location = CHROMIUM
        for flag in (
            "headless",
            "no-first-run",
            "no-proxy-server",
            *(f"disable-{name}" for name in _OFFLINE),
        ):
            options.add_argument(f"--{flag}")
        options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            options.add_argument("--no-sandbox")  # it will not start as root otherwise
        screen = {"width": width, "height": height, "pixelRatio": 1 + touch, "touch": touch, "mobile": touch}
        options.add_experimental_option("mobileEmulation", {"deviceMetrics": screen})
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        self.browser = webdriver.Chrome(options, webdriver.ChromeService(DRIVER))

    def until(self, condition):
        wait = WebDriverWait(self.browser, PATIENCE_S, 0.1, [StaleElementReferenceException])
        return wait.until(lambda _: condition())

    def all(self, selector):
        return [each for each in self.browser.find_elements(By.CSS_SELECTOR, selector) if each.is_displayed()]

    def find(self, selector):
        return self.until(lambda: self.all(selector))[0]

    def control(self, words, within="body"):
        """The first with these words, once it can be tapped."""
        script = """const [words, within] = arguments;
            const area = document.querySelector("dialog[open]") ?? document.querySelector(within);
            const found = [...(area?.querySelectorAll("button, a") ?? [])].find(
                (each) => each.checkVisibility() && !each.disabled && each.innerText.trim() === words);
            found?.scrollIntoView({block: "center"});
            return found;"""
        return self.until(lambda: self.browser.execute_script(script, words, within))

    def tap(self, words, within="body"):
        self.control(words, within).click()

    def tap_twice(self, words, within="body"):
        script = """const [control, done] = arguments;
            control.click();
            setTimeout(() => done(control.click()), 150);"""
        self.browser.execute_async_script(script, self.control(words, within))

    def fill(self, name, text):
        field = self.find(f"[name={name}]")
        field.clear()
        field.send_keys(text)

    def photograph(self, path):
        self.browser.find_element(value="photo").send_keys(str(path))

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((each) => each.innerText)"
        return self.browser.execute_script(script, selector)

    def snap(self, name):
        """Set RIPELINE_SCREENSHOTS to a folder to see what the test saw."""
        if folder := os.environ.get("RIPELINE_SCREENSHOTS"):
            self.browser.save_screenshot(Path(folder) / f"{name}.png")

    def sees(self, words, selector="main"):
        self.until(lambda: any(words in each.text for each in self.all(selector)))
        assert self.browser.execute_script("return document.documentElement.scrollWidth") <= self.width

    def sign_in(self, address, pin):
        self.browser.get(address)
        self.find("#pin").send_keys(pin)
        self.tap("Sign in")
        self.find("nav")

    def script_errors(self):
        return [line["message"] for line in self.browser.get_log("browser") if line["source"] != "network"]
