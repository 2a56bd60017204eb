"""A real server and a real browser, driven as a visitor would. The benchmarks use these too."""

import contextlib
import copy
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
expect.set_options(timeout=30_000)


@contextlib.contextmanager
def serving(*arguments, command=None, folder=None, port=0, **environment):
    """Yields the process, with its `address` and a way to read its `log`."""
    words = command or [
        sys.executable,
        "-m",
        "cutline",
        "serve",
        *map(str, arguments),
        "--port",
        str(port),
        "--no-browser",
    ]
    with tempfile.NamedTemporaryFile() as errors:
        process = subprocess.Popen(
            words, stdout=subprocess.PIPE, stderr=errors, text=True, cwd=folder, env=os.environ | environment
        )
        process.log = Path(errors.name).read_text
        try:
            found = re.search(r"http://\S+", process.stdout.readline())
            assert found, process.log()
            process.address = found[0]
            yield process
        finally:
            process.kill()
            process.communicate()


class Visitor:
    """One browser, with cookies of its own."""

    def __init__(self, browser, address, width=1440, height=900, **options):
        self.context = browser.new_context(viewport={"width": width, "height": height}, **options)
        self.address, self.requests, self.errors = address, [], []
        self._new_page()

    def _new_page(self):
        self.page = self.context.new_page()
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.add_init_script(_WATCH_RUNS)
        self.page.add_init_script(_WATCH_REPLAYS)

    def new_tab(self, path=""):
        (tab := copy.copy(self))._new_page()
        return tab.open(path)

    def open(self, path=""):
        self.page.goto(self.address + path)
        return self.settled(runs=0)

    def settled(self, runs=None):
        """Waits until the server has nothing more to draw, and for a run after the first `runs` if that is given."""
        wait = {"runs": -1 if runs is None else runs, "calmFrames": 0}
        self.page.wait_for_function(_SETTLED, arg=wait, timeout=120_000)
        assert not self.page.locator("[data-testid=stException]").count(), self.text
        return self

    @contextlib.contextmanager
    def rerun(self):
        # A tab behind another is drawn only once a second.
        self.page.bring_to_front()
        runs = self.page.evaluate("window.runs")
        yield self.page
        self.settled(runs)

    def reload(self):
        self.page.reload()
        return self.settled(runs=0)

    def go(self, name):
        with self.rerun() as page:
            page.get_by_test_id("stTopNavLink").filter(has_text=name).locator("visible=true").first.click()
        return self

    def click(self, name, place=0):
        with self.rerun() as page:
            named = re.compile(rf"^\s*(arrow_forward|add)?\s*{re.escape(name)}")
            page.get_by_test_id("stMain").locator("button, label, a, summary").filter(has_text=named).nth(place).click()
        return self

    def fill(self, label, text, place=0):
        with self.rerun() as page:
            box = page.get_by_label(label, exact=True).and_(page.locator("input, textarea")).nth(place)
            box.fill(str(text))
            box.press("Tab")
        return self

    def pick(self, label, option, place=0):
        with self.rerun() as page:
            control = page.locator(".stSelectbox, .stMultiSelect").filter(
                has=page.get_by_text(re.compile(f"^{label}( \\(choose\\))?$"))
            )
            # A list closes when the page scrolls, so the scrolling must be over first.
            control.nth(place).scroll_into_view_if_needed()
            page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
            control.nth(place).locator("input").click()
            page.keyboard.press("Control+a")
            page.keyboard.type(option)
            page.get_by_role("option", name=option, exact=True).click()
        return self

    def upload(self, *paths):
        with self.rerun() as page:
            page.locator("input[type=file]").set_input_files(list(map(str, paths)), timeout=120_000)
        return self

    def download(self, name):
        with self.page.expect_download(timeout=60_000) as waiting:
            self.page.get_by_role("button", name=name).click()
        return Path(waiting.value.path())

    @property
    def text(self):
        return self.page.locator("body").inner_text()

    @property
    def slider(self):
        return self.page.get_by_role("slider", name="Threshold", exact=True)

    def hold_slider(self, along):
        """Presses the slider, or moves the press, to a share of its length. It isn't released."""
        self.slider.scroll_into_view_if_needed()
        box = self.slider.bounding_box()
        self.page.mouse.move(box["x"] + along * box["width"], box["y"] + box["height"] / 2, steps=3)
        if not self.page.evaluate("!!document.querySelector('input[type=range]:active')"):
            self.page.mouse.down()

    def release(self):
        with self.rerun() as page:
            page.mouse.up()
        return self

    def value(self, metric, model=None):
        own = "" if model is None else f'[data-model="{model}"]'
        return float(self.page.locator(f"[data-metric={metric}]{own}").first.get_attribute("data-value"))

    @property
    def counts(self):
        return tuple(self.value(key) for key in ("tp", "fp", "fn", "tn"))


# A run can be too short to show as running, so count the server's own messages that one has finished.
_WATCH_RUNS = """
window.runs = 0; window.sent = 0; window.lastChange = 0;
window.WebSocket = class extends WebSocket {
  constructor(...given) {
    super(...given);
    this.addEventListener("message", ({ data }) => {
      const bytes = new Uint8Array(data);
      if (bytes.length < 200 && window.isFinish(bytes)) window.runs++;
      window.lastChange = performance.now();
    });
  }
  send(data) { window.sent++; window.lastChange = performance.now(); super.send(data); }
};
// Field 6 of a message is script_finished, and 0 is success. Other fields hold a length and then that many bytes.
window.isFinish = (bytes) => {
  for (let at = 0; at < bytes.length; at += 2 + bytes[at + 1]) if (bytes[at] === 0x30) return bytes[at + 1] === 0;
  return false;
};
"""
# A click that was held back is made after one run, and starts another. Not every click does, so the wait has an end.
_WATCH_REPLAYS = """addEventListener('click', (event) => {
  if (!event.isTrusted) window.replay = { runs: window.runs, until: performance.now() + 2000 };
}, true)"""
# Streamlit calls a component's script some time after the run has ended. Until the first call, the component's place
# holds only Streamlit's own empty child. A later call leaves no such sign, so the page must stay calm for a few frames.
_SETTLED = """(wait) => {
  const every = (selector, test) => [...document.querySelectorAll(selector)].every(test);
  const quiet = performance.now() - window.lastChange;
  const isCalm = window.runs > wait.runs && quiet > 150 && window.cutlineLink
    && !(window.cutlineLink.clicks.held && quiet < 10000)
    && !(window.replay?.runs === window.runs && performance.now() < window.replay.until)
    && document.querySelector('[data-test-script-state=notRunning]')
    && !document.querySelector('[data-testid=stSkeleton], [data-stale=true]')
    && every('[data-testid=stBidiComponentRegular]', (place) => place.childElementCount > 1)
    && every('[data-chart]', (chart) => chart.querySelector('.main-svg'));
  wait.calmFrames = isCalm ? wait.calmFrames + 1 : 0;
  return wait.calmFrames >= 3;
}"""
