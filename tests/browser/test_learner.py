"""A learner's first hour, in JupyterLab as `mlnotes start` opens it."""

import json
import os
import re
import sys
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from mlnotes.course.folder import update
from mlnotes.course.progress import progress
from tests.serving import serving

START = [sys.executable, "-m", "mlnotes", "start"]
FIRST = "00_start_here.ipynb"
LESSON = "03_gradient_descent.ipynb"
RIGHT = "def compute_gradient(X, y, theta):\n    return X.T @ (X @ theta - y) / len(y)"
WRONG = RIGHT.removesuffix(" / len(y)")

# Count the frames that the kernel draws, and make each one slower than the drag.
COUNT_FRAMES = """import time
from mlnotes.plots.explorer import Explorer
frames, redraw = [], Explorer.redraw
Explorer.redraw = lambda self: (time.sleep(0.2), redraw(self), frames.append(self.values))"""

# One burst of mouse events along the slider, with no pause for the kernel to catch up.
DRAG = """async (slider) => {
    const handle = slider.querySelector('.noUi-handle'), box = slider.getBoundingClientRect();
    const send = (type, clientX) => handle.dispatchEvent(
        new MouseEvent(type, {bubbles: true, buttons: 1, clientX, clientY: box.y}));
    const from = handle.getBoundingClientRect().x, seen = new Set();
    const to = from - box.left > box.width / 2 ? box.left - 20 : box.right + 20;
    send('mousedown', from);
    for (let step = 1; step <= 100; step++) {
        send('mousemove', from + (to - from) * step / 100);
        seen.add(handle.getAttribute('aria-valuenow'));
        await Promise.resolve();
    }
    send('mouseup', to);
    return [seen.size, Number(handle.getAttribute('aria-valuenow'))];
}"""


def without_autosave(home):
    """On a busy machine an autosave can overlap a test's own save, and open a dialog."""
    settings = home / "home/config/lab/user-settings/@jupyterlab/docmanager-extension"
    settings.mkdir(parents=True)
    (settings / "plugin.jupyterlab-settings").write_text('{"autosave": false}', encoding="utf-8")
    return home


def open_lesson(page, server, file):
    page.goto(f"{server.url}/lab/tree/{file}?reset&token={server.token}")  # with no other tab
    expect(page.locator("#jp-main-statusbar")).to_contain_text("| Idle")


def idle(page, file=LESSON):
    """Wait for this file's own kernel. The bar goes on showing the last tab's for a moment."""
    expect(page.locator("#jp-main-statusbar")).to_contain_text(re.compile(rf"\| Idle.*{file}"))


def switch_to(page, file):
    page.locator(".jp-DirListing-item", has_text=file).dblclick()
    idle(page, file)


def cell(page, code):
    editor = page.locator(".cm-content", has_text=code)
    return page.locator(".jp-CodeCell:visible", has=editor).first


def output(cell):
    return cell.locator(".jp-OutputArea")


def menu(page, name, item):
    page.get_by_role("menuitem", name=name, exact=True).click()
    page.locator(".lm-Menu").get_by_text(item, exact=True).click()


def run(page, cell, source=None):
    cell.locator(".cm-content").click()
    if source is not None:
        page.keyboard.press("ControlOrMeta+A")
        page.keyboard.insert_text(source)
    page.keyboard.press("Control+Enter")


def run_below(page, source):
    """Run `source` in a new cell below the current one, and return that cell."""
    page.keyboard.press("Escape")
    cells = page.locator(".jp-CodeCell:visible")
    count = cells.count()
    page.locator("[title='Insert a cell below (B)']:visible").first.click()
    expect(cells).to_have_count(count + 1)
    run(page, page.locator(".jp-CodeCell.jp-mod-active:visible"), source)
    return page.locator(".jp-CodeCell.jp-mod-active:visible")


@pytest.fixture(scope="module")
def visit(window, tmp_path_factory):
    """A first `mlnotes start`, on a machine with another Python's kernel and a bare PATH."""
    home = without_autosave(tmp_path_factory.mktemp("learner"))
    stray = home / "home" / "data" / "kernels" / "python3"
    stray.mkdir(parents=True)
    spec = {"argv": ["false"], "display_name": "Another Python", "language": "python"}
    (stray / "kernel.json").write_text(json.dumps(spec), encoding="utf-8")
    with serving(START, home, JUPYTER_PREFER_ENV_PATH="0", PATH=os.defpath) as server:
        page, requests, failures = window.new_page(), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("response", lambda reply: reply.status >= 400 and failures.append(reply.url))
        page.goto(f"{server.url}/?token={server.token}")
        expect(page.locator("#jp-main-statusbar")).to_contain_text("| Idle")
        yield SimpleNamespace(
            page=page,
            url=server.url,
            folder=home / "my-course",
            opened=page.locator(".lm-DockPanel-tabBar .lm-mod-current").inner_text(),
            requests=requests,
            failures=failures,
        )
        page.close()


def test_the_first_lesson_opens_offline_on_this_python(visit):
    page = visit.page
    assert FIRST in visit.opened
    switch_to(page, FIRST)
    page.locator(".jp-CodeCell:visible .cm-content").first.click()
    expect(output(run_below(page, "import sys; print(sys.prefix)"))).to_have_text(sys.prefix)

    assert page.get_by_text(re.compile("^(Nbgrader|Validate)$")).count() == 0
    assert page.locator(".jp-Dialog, .Toastify__toast").count() == 0
    assert all(url.startswith((visit.url, "blob:", "data:")) for url in visit.requests)
    assert visit.failures == []


def test_the_progress_table_leads_to_an_exercise(visit):
    page = visit.page
    switch_to(page, FIRST)
    run(page, cell(page, "progress()"))
    for exercise in ("steps_to_settle", "shrinking_steps"):  # under a heading, and under none
        switch_to(page, FIRST)
        page.locator("a[href*='/files/']").get_by_title(f"{exercise}: not").click()
        expect(cell(page, f'check("{exercise}"')).to_be_in_viewport()


def test_answering_an_exercise_and_exploring(visit):
    page, folder = visit.page, visit.folder
    switch_to(page, LESSON)
    menu(page, "Run", "Run All Cells")
    expect(output(cell(page, 'check("repaired_descent"'))).to_contain_text("not started")

    answer, check = cell(page, "def compute_gradient("), cell(page, 'check("compute_gradient"')
    run(page, answer, WRONG)
    run(page, check)
    expect(output(check)).to_contain_text(re.compile(r"✗ compute_gradient.*divide", re.I | re.S))
    expect(output(check)).not_to_contain_text("Traceback")
    run(page, answer, RIGHT)
    run(page, check)
    expect(output(check)).to_contain_text("✓ compute_gradient")

    explorer = cell(page, "plot.explore_descent(")
    picture, sliders = explorer.locator("img.mlnotes-frame"), explorer.locator(".noUi-target")
    picture.scroll_into_view_if_needed()
    before, address = picture.screenshot(), picture.get_attribute("src")
    sliders.first.click(position={"x": 3, "y": 2})
    expect(picture).not_to_have_attribute("src", address)
    assert picture.screenshot() != before

    explorer.locator(".cm-content").click()
    expect(output(run_below(page, f"{COUNT_FRAMES}\nprint('counting')"))).to_have_text("counting")
    positions, last = sliders.last.evaluate(DRAG)
    for _ in range(100):  # the position held back is sent once the frame before it is done
        report = output(run_below(page, "print(len(frames), *frames[-1].values())"))
        expect(report).to_have_text(re.compile(r"^\d+ "))
        frames, *values = report.inner_text().split()
        if last in map(float, values):
            break
    assert last in map(float, values)
    assert int(frames) <= 3 < 20 <= positions

    with page.expect_response(lambda r: r.request.method == "PUT" and LESSON in r.url):
        page.keyboard.press("ControlOrMeta+S")
    saved = (folder / LESSON).read_bytes()
    assert progress(folder).passed == 1
    assert update(folder) and (folder / LESSON).read_bytes() == saved


def test_the_terminal_has_the_mlnotes_command(visit):
    page = visit.page
    with page.expect_websocket(lambda socket: "/terminals/" in socket.url) as opened:
        page.get_by_role("menuitem", name="File", exact=True).click()
        for item in ("New", "Terminal"):
            page.locator(".lm-Menu").get_by_text(item, exact=True).click()
    page.locator(".xterm-screen").click()
    with opened.value.expect_event(
        "framereceived", lambda text: re.search(r"exit=\d", text)
    ) as end:
        page.keyboard.type("mlnotes --version; echo exit=$?\n")
    assert "exit=0" in end.value
