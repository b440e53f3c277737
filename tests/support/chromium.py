"""A browser that can reach only this machine."""

from selenium import webdriver
from selenium.webdriver.chrome.webdriver import WebDriver


def headless_chromium() -> WebDriver:
    options = webdriver.ChromeOptions()
    options.binary_location = "/usr/bin/chromium"
    for flag in (
        "headless",
        "no-sandbox",
        "disable-dev-shm-usage",
        "disable-gpu",
        "no-proxy-server",
    ):
        options.add_argument(f"--{flag}")
    options.add_argument("--hide-scrollbars")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    return webdriver.Chrome(options, webdriver.ChromeService("/usr/bin/chromedriver"))
