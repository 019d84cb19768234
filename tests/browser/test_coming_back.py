"""A learner stops JupyterLab, and comes back the next day."""

import json
import re
import shutil
import time

import nbformat
import pytest
from playwright.sync_api import expect

from mlnotes.cli import main
from mlnotes.course.analysis import dependencies, parse
from mlnotes.course.folder import copy_missing
from mlnotes.course.lessons import blank, solution
from mlnotes.plots.still import WAKE
from tests.browser.test_learner import (
    FIRST,
    LESSON,
    RIGHT,
    START,
    cell,
    idle,
    menu,
    open_lesson,
    output,
    run,
    run_below,
    without_autosave,
)
from tests.course import samples
from tests.serving import PATIENCE, serving
from tests.solutions import sources

SKELETON = "def compute_gradient(X, y, theta):\n    return X.T @ (___ - y) / ___"
CUT_SHORT = """explorer => [...explorer.querySelectorAll('.widget-label, .widget-readout')].filter(
    text => text.scrollWidth > text.clientWidth
        || text.getBoundingClientRect().right > explorer.getBoundingClientRect().right).length"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return without_autosave(tmp_path_factory.mktemp("learner"))


@pytest.fixture(scope="module")
def server(home):
    with serving(START, home) as server:
        yield server


@pytest.fixture
def folder(home, server, page, monkeypatch):
    """The learner's folder as new, with the commands aimed at it and at the test's own servers."""
    monkeypatch.chdir(home)
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(home / "home" / "runtime"))
    for path in (home / "my-course").iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    copy_missing(home / "my-course")
    yield home / "my-course"
    leave(page, server)


def leave(page, server):
    """Close the page and stop the kernels, as at the end of a day."""
    page.goto("about:blank")
    for session in json.load(server.get("api/sessions")):
        assert page.request.delete(
            f"{server.url}/api/sessions/{session['id']}",
            headers={"Authorization": f"token {server.token}"},
        ).ok


def short_lesson():
    """The lesson cut down to one exercise and the explorer, which is quicker to open and to run."""
    lesson = blank(LESSON[:-6])
    code = {parse(each.source): each for each in lesson.cells if each.cell_type == "code"}
    wanted = [part for part, each in code.items() if "plot.explore_descent(" in each.source]
    wanted += [part for part, each in code.items() if each.id == "check_compute_gradient"]
    wanted += dependencies({name for part in wanted for name in part.reads}, list(code))
    lesson.cells = [each for part, each in code.items() if part in wanted]
    return lesson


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


def restart_kernel(page):
    menu(page, "Kernel", "Restart Kernel…")
    with page.expect_response(lambda response: "/restart" in response.url):
        page.get_by_role("button", name="Confirm Kernel Restart").click()
    idle(page)


def run_all(page):
    menu(page, "Run", "Run All Cells")
    expect(output(cell(page, "plot.explore_descent(")).locator("img.mlnotes-frame")).to_be_visible()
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


def test_a_lesson_is_reopened(page, server, folder):
    nbformat.write(short_lesson(), folder / LESSON)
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
    leave(page, server)

    with serving(START, folder.parent) as next_day:
        page.goto(f"{next_day.url}/?token={next_day.token}")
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


def test_progress_is_true_whenever_it_is_seen(page, server, folder):
    first = samples.answered(blank(FIRST[:-6]), **sources(FIRST[:-6]))
    next(c for c in first.cells if "progress()" in c.source).source = "mlnotes.progress()"
    nbformat.write(first, folder / FIRST)  # as the first edition had it: with no import of its own
    table = output(cell(page, "progress()"))

    def row(title):
        return table.locator("tr", has_text=title)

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
    leave(page, server)

    stale = nbformat.read(folder / FIRST, as_version=4)
    assert "7 of " in str(stale) and "8 of " not in str(stale)
    stale.cells[0].source += " "  # Jupyter no longer trusts it
    nbformat.write(stale, folder / FIRST)
    open_lesson(page, server, FIRST)
    assert table.locator("strong").inner_text().startswith("8 of ")
    menu(page, "Edit", "Clear Outputs of All Cells")
    save(page)
    run(page, cell(page, "progress()"))
    expect(row("Start here")).to_be_visible()
    assert table.locator("strong").inner_text().startswith("8 of ")


def test_update_and_reset_leave_an_open_lesson_alone(page, server, folder, capsys):
    nbformat.write(short_lesson(), folder / LESSON)  # which an update would change

    def assert_refused():
        for command in (["update"], ["reset", "03"]):
            assert main(command) == 1
            assert "Save it and close its tab" in "".join(capsys.readouterr())
        assert not (folder / "backups").exists()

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
