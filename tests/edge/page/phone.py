"""Chromium at the size of a phone."""

import os
import shutil

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

CHROMIUM, DRIVER = shutil.which("chromium"), shutil.which("chromedriver")
WIDTH, HEIGHT = 390, 760
PATIENCE_S = 120

_OFFLINE = "background-networking", "component-update", "sync", "quic", "gpu", "dev-shm-usage"


class Phone:
    def __init__(self, downloads):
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
        screen = {"width": WIDTH, "height": HEIGHT, "pixelRatio": 2}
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

    def tap(self, words):
        def labelled():
            return [
                each
                for each in self.all("dialog[open] button") or self.all("button, a")
                if each.text == words
            ]

        control = self.until(labelled)[0]
        self.browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", control)
        control.click()

    def sees(self, words, selector="main"):
        self.until(lambda: any(words in each.text for each in self.all(selector)))
        assert self.browser.execute_script("return document.documentElement.scrollWidth") <= WIDTH

    def sign_in(self, address, pin):
        self.browser.get(address)
        self.find("#pin").send_keys(pin)
        self.tap("Sign in")
        self.find("nav")

    def script_errors(self):
        return [line["message"] for line in self.browser.get_log("browser") if line["source"] != "network"]
