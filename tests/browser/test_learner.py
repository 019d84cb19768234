"""A learner's first hour, in JupyterLab as `mlnotes start` opens it."""

import json
import os
import re
import sys

from nbformat import v4
from playwright.sync_api import expect

from mlnotes.course.folder import update
from mlnotes.course.progress import progress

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


def open_lesson(page, server, file):
    page.goto(f"{server.url}/lab/tree/{file}?reset&token={server.token}")  # with no other tab
    expect(page.locator("#jp-main-statusbar")).to_contain_text("| Idle")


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
    page.get_by_title("Insert a cell below (B)").first.click()
    expect(cells).to_have_count(count + 1)
    run(page, page.locator(".jp-CodeCell.jp-mod-active:visible"), source)
    return page.locator(".jp-CodeCell.jp-mod-active:visible")


def test_answering_an_exercise_and_exploring(serve, page, tmp_path):
    server = serve("start")
    open_lesson(page, server, LESSON)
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
    folder = tmp_path / "my-course"
    saved = (folder / LESSON).read_bytes()
    assert progress(folder).passed == 1
    assert update(folder) and (folder / LESSON).read_bytes() == saved


def test_the_first_lesson_opens_offline_on_this_python(serve, page, tmp_path, monkeypatch):
    stray = tmp_path / "home" / "data" / "kernels" / "python3"
    stray.mkdir(parents=True)
    spec = {"argv": ["false"], "display_name": "Another Python", "language": "python"}
    (stray / "kernel.json").write_text(json.dumps(spec), encoding="utf-8")
    monkeypatch.setenv("JUPYTER_PREFER_ENV_PATH", "0")
    monkeypatch.setenv("PATH", os.defpath)
    server = serve("start")
    requests, failures = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("response", lambda response: response.status >= 400 and failures.append(response.url))

    page.goto(f"{server.url}/?token={server.token}")
    expect(page.locator("#jp-main-statusbar")).to_contain_text("| Idle")
    first = min(path.name for path in (tmp_path / "my-course").glob("*.ipynb"))
    expect(page.locator(".lm-DockPanel-tabBar .lm-mod-current")).to_contain_text(first)
    expect(output(run_below(page, "import sys; print(sys.prefix)"))).to_have_text(sys.prefix)

    assert page.get_by_text(re.compile("^(Nbgrader|Validate)$")).count() == 0
    assert page.locator(".jp-Dialog, .Toastify__toast").count() == 0
    assert all(url.startswith((server.url, "blob:", "data:")) for url in requests)
    assert failures == []


def test_the_progress_table_leads_to_an_exercise(serve, page, tmp_path):
    server = serve("start")
    cells = [v4.new_code_cell("from mlnotes.course.progress import progress\nprogress()")]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    text = v4.writes(v4.new_notebook(cells=cells, metadata=kernel))
    (tmp_path / "my-course" / "table.ipynb").write_text(text, encoding="utf-8")
    open_lesson(page, server, "table.ipynb")
    run(page, cell(page, "progress()"))
    for exercise in ("steps_to_settle", "shrinking_steps"):  # under a heading, and under none
        page.get_by_role("tab", name="table.ipynb").click()
        page.locator("a[href*='/files/']").get_by_title(f"{exercise}: not started").click()
        expect(cell(page, f'check("{exercise}"')).to_be_in_viewport()


def test_the_terminal_has_the_mlnotes_command(serve, page, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", os.defpath)
    server = serve("start")
    with page.expect_websocket(lambda socket: "/terminals/" in socket.url) as opened:
        open_lesson(page, server, LESSON)
        page.get_by_role("menuitem", name="File", exact=True).click()
        for item in ("New", "Terminal"):
            page.locator(".lm-Menu").get_by_text(item, exact=True).click()
    page.locator(".xterm-screen").click()
    with opened.value.expect_event(
        "framereceived", lambda text: re.search(r"exit=\d", text)
    ) as end:
        page.keyboard.type("mlnotes --version; echo exit=$?\n")
    assert "exit=0" in end.value
