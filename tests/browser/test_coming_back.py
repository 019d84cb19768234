"""A learner stops JupyterLab, and comes back the next day."""

import json
import re
import sys
import time

import nbformat
import pytest
from playwright.sync_api import expect

from mlnotes.cli import main
from mlnotes.course.lessons import blank, solution
from mlnotes.plots.still import WAKE
from tests.browser.test_learner import (
    LESSON,
    RIGHT,
    cell,
    menu,
    open_lesson,
    output,
    run,
    run_below,
)
from tests.course import samples
from tests.serving import PATIENCE, serving
from tests.solutions import sources

FIRST = "00_start_here.ipynb"
START = [sys.executable, "-m", "mlnotes", "start"]
SKELETON = "def compute_gradient(X, y, theta):\n    return X.T @ (___ - y) / ___"
CUT_SHORT = """explorer => [...explorer.querySelectorAll('.widget-label, .widget-readout')].filter(
    text => text.scrollWidth > text.clientWidth
        || text.getBoundingClientRect().right > explorer.getBoundingClientRect().right).length"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The learner's folder, with the commands aimed at it and at the test's own servers."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(tmp_path / "home" / "runtime"))
    (tmp_path / "my-course").mkdir()
    return tmp_path / "my-course"


def save(page):
    with page.expect_response(lambda r: r.request.method == "PUT" and "/contents/" in r.url):
        page.keyboard.press("ControlOrMeta+S")


def tab(page, file):
    return page.locator(".lm-DockPanel-tabBar .lm-TabBar-tab", has_text=file)


def laid_out(page, file, there=True):
    """Wait for JupyterLab to record that the file's tab is in front, or that it has gone."""
    mark = f'"current":"notebook:{file}"' if there else f"notebook:{file}"
    return page.expect_response(
        lambda r: (
            r.request.method == "PUT"
            and "/workspaces/" in r.url
            and (mark in r.request.post_data) == there
        )
    )


def idle(page):
    """Wait for the lesson's own kernel. The bar goes on showing the last tab's for a moment."""
    expect(page.locator("#jp-main-statusbar")).to_contain_text(re.compile(rf"\| Idle.*{LESSON}"))


def restart_kernel(page):
    menu(page, "Kernel", "Restart Kernel…")
    with page.expect_response(lambda response: "/restart" in response.url):
        page.get_by_role("button", name="Confirm Kernel Restart").click()
    idle(page)


def run_all(page):
    menu(page, "Run", "Run All Cells")
    expect(output(cell(page, 'check("repaired_descent"'))).to_contain_text("not started")
    expect(page.locator(".jp-InputPrompt:visible", has_text="*")).to_have_count(0)


def assert_still(page):
    explorer = output(cell(page, "plot.explore_descent("))
    expect(explorer.get_by_text(WAKE)).to_be_visible()
    expect(explorer.locator("img")).to_be_visible()
    assert "widget" not in explorer.inner_text()


def assert_awake(page):
    explorer = output(cell(page, "plot.explore_descent("))
    picture = explorer.locator("img.mlnotes-frame")
    address = picture.get_attribute("src")
    explorer.locator(".noUi-handle").first.press("ArrowLeft")
    expect(picture).not_to_have_attribute("src", address)
    expect(explorer.get_by_text(WAKE)).to_be_hidden()


def test_a_lesson_is_reopened(page, folder):
    with serving(START, folder.parent) as server:
        with laid_out(page, LESSON):
            open_lesson(page, server, LESSON)
        run_all(page)
        answer, check = cell(page, "def compute_gradient("), cell(page, 'check("compute_gradient"')
        run(page, answer, SKELETON)
        run(page, check)
        expect(output(check)).to_contain_text("Each ___ marks a gap")
        run(page, answer, RIGHT)
        save(page)

        page.reload()  # the kernel lives on
        assert_awake(page)

        explorer = page.locator(".mlnotes-explorer").first
        page.keyboard.press("ControlOrMeta+B")
        for width in (700, 400, 1400):
            page.set_viewport_size({"width": width, "height": 900})
            expect(explorer.get_by_text("Scroll the picture")).to_be_visible(visible=width < 1400)
            assert explorer.locator("img").bounding_box()["width"] >= 720
            assert explorer.locator(".noUi-target").last.bounding_box()["width"] >= 100
            assert explorer.evaluate(CUT_SHORT) == 0

        restart_kernel(page)
        assert_still(page)
        save(page)
        page.reload()  # the kernel is a fresh one
        assert_still(page)
        idle(page)
        run_all(page)
        assert_awake(page)
        save(page)
        nbformat.write(solution("04_many_features"), folder / "saved later.ipynb")
        page.goto("about:blank")

    with serving(START, folder.parent) as server:
        page.goto(f"{server.url}/?token={server.token}")
        expect(tab(page, LESSON)).to_have_class(re.compile("lm-mod-current"))
        assert_still(page)
        idle(page)

        for early, name in (check, "check"), (cell(page, "plot.explore_descent("), "plot"):
            run(page, early)
            expect(output(early)).to_contain_text(f"{name} is not defined yet. The setup cell")
        own = run_below(page, "nq.zeros(2)")
        expect(output(own)).to_contain_text("NameError: name 'nq' is not defined")
        for source in 'hint("compute_gradient")', "yours.compute_gradient", "np.zeros(2)":
            run(page, own, source)
            expect(output(own)).to_contain_text(re.compile(f"^{source[:2]}.* yet. The setup cell"))

        run(page, cell(page, "import numpy as np"))
        run(page, check)
        expect(output(check)).to_contain_text("compute_gradient is not defined yet. Another cell")
        run(page, answer)
        run(page, check)
        expect(output(check)).to_contain_text("✓ compute_gradient")

        own = run_below(page, 'hint("compute_gradient")')
        expect(output(own)).to_contain_text("Hint 1 of 3")
        run(page, own)
        expect(output(own)).to_contain_text(re.compile("Hint 2 of 3.*Hint 1 of 3", re.S))


def test_progress_is_true_whenever_it_is_seen(page, folder):
    first = samples.answered(blank(FIRST[:-6]), **sources(FIRST[:-6]))
    next(c for c in first.cells if "progress()" in c.source).source = "mlnotes.progress()"
    nbformat.write(first, folder / FIRST)  # as the first edition had it: with no import of its own
    table = output(cell(page, "progress()"))

    def row(title):
        return table.locator("tr", has_text=title)

    with serving(START, folder.parent) as server:
        open_lesson(page, server, FIRST)
        menu(page, "Run", "Run All Cells")
        expect(row("Start here")).to_be_visible()
        assert "7/7" in row("Start here").inner_text()  # before any save
        save(page)

        row("Gradient descent").get_by_role("link", name="Gradient descent").click()
        expect(page.get_by_role("heading", name="Gradient descent", level=1)).to_be_visible()
        idle(page)
        run(page, cell(page, "import numpy as np"))
        run(page, cell(page, "def compute_gradient("), RIGHT)
        run(page, cell(page, 'check("compute_gradient"'))
        expect(output(cell(page, 'check("compute_gradient"'))).to_contain_text("✓")
        save(page)
        tab(page, FIRST).click()
        expect(row("Gradient descent")).to_contain_text("1/9")  # with nothing run
        row("Gradient descent").get_by_title("steps_to_settle").click()
        expect(cell(page, 'check("steps_to_settle"')).to_be_in_viewport()
        menu(page, "Edit", "Clear Outputs of All Cells")  # as a save amid Run All finds it
        save(page)
        page.goto("about:blank")

    stale = nbformat.read(folder / FIRST, as_version=4)
    assert "7 of " in str(stale) and "8 of " not in str(stale)
    stale.cells[0].source += " "  # Jupyter no longer trusts it
    nbformat.write(stale, folder / FIRST)
    with serving(START, folder.parent) as server:
        open_lesson(page, server, FIRST)
        assert table.locator("strong").inner_text().startswith("8 of ")
        menu(page, "Edit", "Clear Outputs of All Cells")
        save(page)
        run(page, cell(page, "progress()"))
        expect(row("Start here")).to_be_visible()
        assert table.locator("strong").inner_text().startswith("8 of ")


def test_update_and_reset_leave_an_open_lesson_alone(page, folder, capsys):
    older = blank(LESSON[:-6])
    del older.cells[-1]
    nbformat.write(older, folder / LESSON)

    def assert_refused():
        for command in (["update"], ["reset", "03"]):
            assert main(command) == 1
            assert "Save it and close its tab" in "".join(capsys.readouterr())
        assert not (folder / "backups").exists()

    with serving(START, folder.parent) as server:
        with laid_out(page, LESSON):
            open_lesson(page, server, LESSON)
        run(page, cell(page, "def compute_gradient("), RIGHT)
        assert_refused()
        assert main(["reset", "04"]) == 0

        with page.expect_response(lambda response: response.request.method == "DELETE"):
            menu(page, "Kernel", "Shut Down Kernel")
        assert_refused()

        save(page)
        page.reload()
        idle(page)
        save(page)
        with laid_out(page, LESSON, there=False):
            tab(page, LESSON).locator(".lm-TabBar-tabCloseIcon").click()
        assert LESSON.encode() in server.get("api/sessions").read()  # its kernel is still running
        assert main(["update"]) == 0
        assert RIGHT in samples.sources(nbformat.read(folder / LESSON, as_version=4))

        with laid_out(page, LESSON):
            open_lesson(page, server, LESSON)
        page.goto("about:blank")  # the whole page is closed, with the tab in it
        deadline = time.monotonic() + PATIENCE
        while json.load(server.get("api/status"))["connections"] and time.monotonic() < deadline:
            time.sleep(0.1)
        assert main(["reset", "3"]) == 0
        assert RIGHT not in samples.sources(nbformat.read(folder / LESSON, as_version=4))
