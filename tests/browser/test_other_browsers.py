"""The slider, an upload and the report in Firefox and WebKitGTK, which Playwright can't drive as Debian builds them."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

import cutline
from tests.made_up import predictions
from tests.oracles import counts_by_loop

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
GECKODRIVER = shutil.which("geckodriver") or shutil.which("geckodriver", path=Path(sys.prefix) / "gecko/bin")
MINI_BROWSER = next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser"), None)
FRAME = predictions(3000, 2, 0.1)


@contextmanager
def firefox():
    if not (FIREFOX and GECKODRIVER):
        pytest.skip("Firefox or geckodriver is not on the PATH")
    options = webdriver.FirefoxOptions()
    options.binary_location = FIREFOX
    options.add_argument("-headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(GECKODRIVER)) as driver:
        yield driver


@contextmanager
def webkit():
    if not (MINI_BROWSER and shutil.which("WebKitWebDriver") and shutil.which("Xvfb")):
        pytest.skip("WebKitGTK's driver or Xvfb is not installed")
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1440x1000x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as screen:
        try:
            environment = os.environ | {"DISPLAY": f":{screen.stdout.readline().strip()}"}
            options = webdriver.WebKitGTKOptions()
            options.binary_location = str(MINI_BROWSER)
            options.add_argument("--automation")
            service = webdriver.WebKitGTKService(shutil.which("WebKitWebDriver"), env=environment)
            with webdriver.WebKitGTK(options, service) as driver:
                yield driver
        finally:
            screen.terminate()


@pytest.fixture(scope="module", params=[firefox, webkit])
def driver(request):
    with request.param() as opened:
        opened.set_window_size(1440, 1000)
        yield opened


def wait(driver, condition):
    WebDriverWait(driver, 120, 0.1).until(lambda _: driver.execute_script(f"return Boolean({condition})"))


def live(key):
    return f"Number(document.querySelector('[data-metric={key}]')?.dataset.value)"


def drag_and_check(driver):
    """The counts are right while the handle is still held."""
    wait(driver, "document.querySelector('[data-chart=roc] .main-svg')")
    slider, before = driver.find_element("name", "threshold"), driver.execute_script(f"return {live('threshold')}")
    driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", slider)
    webdriver.ActionChains(driver).click_and_hold(slider).move_by_offset(slider.size["width"] // 4, 0).perform()
    wait(driver, f"{live('threshold')} !== {before}")
    keys = ", ".join(map(live, ("threshold", "tp", "fp", "fn", "tn")))
    threshold, *counts = driver.execute_script(f"return [{keys}]")
    assert tuple(counts) == counts_by_loop(FRAME["label"], FRAME["model_a"], threshold)
    webdriver.ActionChains(driver).release().perform()
    return driver.execute_script(f"return {live('threshold')}")


def test_an_upload_and_the_slider(driver, server, saved):
    idle = "document.querySelector('[data-test-script-state=notRunning]')"
    driver.get(server.address)
    wait(driver, f"{idle} && document.querySelector('[data-chart=roc] .main-svg')")
    driver.find_element("css selector", "input[type=file]").send_keys(str(saved(FRAME)))
    wait(driver, f"{idle} && {live('total')} === {len(FRAME)}")
    threshold = drag_and_check(driver)
    wait(driver, f"{idle} && !document.querySelector('.cl-stale')")
    driver.get(f"{server.address}compare")
    wait(driver, f"document.querySelector('.cl-leaderboard') && {live('threshold')} === {threshold}")


def test_the_report(driver, tmp_path):
    cutline.report(FRAME[["label", "model_a"]], path := tmp_path / "report.html", min_recall=0.9, sections="lift")
    driver.get(path.as_uri())
    drag_and_check(driver)
    wait(driver, "[...document.querySelectorAll('[data-chart]')].every((one) => one.querySelector('.main-svg'))")
    assert "catch at least 90%" in driver.find_element("class name", "first-page").text
