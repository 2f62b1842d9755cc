"""Start the dashboard and drive it in Chromium. The benchmarks use this too."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode, urlsplit

ROOT = Path(__file__).parents[2]
_FOUND = filter(None, map(shutil.which, ("chromium-headless-shell", "chromium", "chromium-browser")))
CHROMIUM = os.environ.get("QUANTLAB_CHROMIUM") or next(_FOUND, None)
"""The headless shell comes first, since it opens a tab in less time."""
PATIENCE = 1000 * float(os.environ.get("QUANTLAB_PATIENCE", 60))
"""Milliseconds to wait for a page. On a busy machine, set the variable to more seconds."""
_NO_OTHER_HOST = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
# Without a graphics card, Streamlit's spinners and fades take more CPU time than the pages do.
_STILL = """const sheet = new CSSStyleSheet();
sheet.replaceSync("*, ::before, ::after { animation: none !important; transition: none !important; }");
document.adoptedStyleSheets.push(sheet);"""
# A page looks idle from the moment that it asks for a rerun until the server answers.
_NOTE_REQUESTS = """const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (message) {
    window.unanswered = true;
    this.addEventListener("message", () => { window.unanswered = false; }, { once: true });
    send.call(this, message);
};"""


@contextmanager
def serving(command=(sys.executable, "-m", "quantlab", "--no-browser", "--port"), cwd=ROOT):
    """Runs `command` with a free port as its last argument. Yields the address and the process."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with subprocess.Popen([*command, str(port)], cwd=cwd, stdout=subprocess.DEVNULL) as server:
        try:
            deadline = time.monotonic() + PATIENCE / 1000
            while not _listening(port):
                assert server.poll() is None and time.monotonic() < deadline, "the dashboard did not start"
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}", server
        finally:
            server.kill()


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=[_NO_OTHER_HOST])


class Visitor:
    """One browser session. `page` is Playwright's page; requests to other hosts fail, and are listed."""

    def __init__(self, browser, address, width=1400, height=1000, **options):
        self.address, self.foreign_requests = address, []
        self.context = browser.new_context(viewport={"width": width, "height": height}, **options)
        self.context.set_default_timeout(PATIENCE)
        self.context.add_init_script(_STILL + _NOTE_REQUESTS)
        self.context.on("request", self._note)  # Routing them would turn the browser's cache off.
        self.page = self.context.new_page()

    def _note(self, request):
        if urlsplit(request.url).hostname not in (None, "127.0.0.1"):
            self.foreign_requests.append(request.url)

    def open(self, path="", **settings):
        return self.visit(f"{self.address}/{path}" + (f"?{urlencode(settings)}" if settings else ""))

    def visit(self, url):
        self.page.goto(url)
        return self._loaded()

    def reload(self):
        self.page.reload()
        return self._loaded()

    def back(self):
        self.page.go_back()
        return self._loaded()

    def forward(self):
        self.page.go_forward()
        return self._loaded()

    def _loaded(self):
        self.page.wait_for_selector("h1")
        return self.settle()

    def settle(self):
        """Wait until the script has run and nothing on the page is stale or still loading."""
        self.page.evaluate("window.quietPolls = 0")
        self.page.wait_for_function(
            """() => {
                const busy = window.unanswered || !document.querySelector('[data-test-script-state="notRunning"]')
                    || document.querySelector('[data-stale="true"], [data-testid="stSkeleton"]');
                window.quietPolls = busy ? 0 : (window.quietPolls ?? 0) + 1;
                return window.quietPolls > 10;
            }""",
            polling=40,
        )
        assert not self.page.locator('[data-testid="stException"]').count()
        return self

    def click(self, text):
        """Click the button, option or link with exactly these words."""
        self.page.get_by_text(text, exact=True).locator("visible=true").first.click()
        return self.settle()

    def fill(self, label, value):
        box = self.page.get_by_label(label, exact=True)
        box.fill(str(value))
        box.blur()
        return self.settle()

    def select(self, label, option):
        box = self.page.get_by_role("combobox", name=label, exact=True).first
        box.scroll_into_view_if_needed()
        self.settle()  # Scrolling would close the list.
        box.click()
        self.page.get_by_role("option", name=option, exact=True).click()
        return self.settle()

    def pick(self, label, option):
        """Add an option to a list of several."""
        self.page.get_by_role("combobox", name=label).first.click()
        self.page.get_by_role("option", name=option, exact=True).click()
        self.page.keyboard.press("Escape")
        return self.settle()

    def upload(self, path, which=0):
        with self.page.expect_response(
            lambda response: "upload_file" in response.url and response.request.method == "PUT"
        ):
            self.page.locator("input[type=file]").nth(which).set_input_files(path)
        self.page.get_by_test_id("stFileChip").first.wait_for(state="detached")
        return self.settle()

    def download(self, text):
        """Click a download button, and return the file's bytes."""
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=text).locator("visible=true").first.click()
        return Path(started.value.path()).read_bytes()

    @property
    def text(self):
        """The words in the main part of the page."""
        return self.page.get_by_test_id("stMain").inner_text().replace("\u2060", "")

    @property
    def strip(self):
        """The words of the data strip."""
        return self.page.locator(".st-key-strip").inner_text().replace("\u2060", "")

    @property
    def answers(self):
        """The page's answers, which are none while it asks a question."""
        return self.page.locator('[class*="st-key-answer_"]').all_inner_texts()

    @property
    def answer(self):
        return self.page.locator('[class*="st-key-answer_"]').first.inner_text()
