"""An instructor works in Formgrader and JupyterLab, offline, and a student reads the feedback."""

import pytest
from filelock import FileLock
from playwright.sync_api import expect

from tests.grading.classes import LESSON, Course, cell, exam, read_csv, sitting
from tests.grading.test_pages import illustrated, longer, stranded

TAG = '<img src=x onerror="window.ran = true">'


def test_a_manual_mark_reaches_the_export(page, serve, tmp_path):
    course = Course(tmp_path / "my-class").set_exam()
    notebook = sitting(why=f"Twice is x + x. {TAG}")
    notebook.cells += [
        {"cell_type": "raw", "metadata": {"raw_mimetype": "text/html"}, "source": TAG},
        {"cell_type": "markdown", "metadata": {"tags": [f'">{TAG}']}, "source": f"$${TAG}$$"},
        {"cell_type": "code", "metadata": {}, "source": f"print({TAG!r})"},
    ]
    course.grade({f"Student {TAG} One_7_assignsubmission_file/a.ipynb": notebook})
    url, token = serve("teach")
    errors = []
    page.route(lambda address: not address.startswith(url), lambda route: route.abort())
    page.on("pageerror", lambda error: errors.append(error))

    page.goto(f"{url}/formgrader?token={token}")
    expect(page.get_by_text("03_gradient_descent").first).to_be_visible()
    page.get_by_role("link", name="Manual Grading").click()
    for _ in ("assignment", "notebook"):
        page.locator("#main-table").get_by_role("link", name="exam").click()
        page.wait_for_load_state("networkidle")
    page.get_by_role("link", name="Submission #1").click()
    expect(page.get_by_text("Twice is x + x.")).to_be_visible()
    page.wait_for_function("window.formgrader?.grades?.loaded && formgrader.comments?.loaded")
    for field, text in ("#why", "1.5"), ("#why-comment", "Nearly there."):
        with page.expect_response(lambda response: response.request.method == "PUT") as saving:
            page.fill(field, text)
            page.locator(field).blur()
        assert saving.value.ok
    assert page.evaluate("window.ran") is None
    assert errors == []
    assert page.evaluate("formgrader.keyboard_manager !== undefined")

    page.goto(f"{url}/formgrader/manage_submissions/exam")
    for button, said in (
        (".autograde a", "1 notebook graded"),
        (".generate-feedback a", "The pages"),
    ):
        page.locator(button).click()
        expect(page.locator("#success-modal")).to_contain_text(said)
        page.reload()
    assert "classified" not in course.feedback("7")

    assert course.run("export") == 0
    (row,) = read_csv(course.root / "export.csv")
    assert (row["student"], row["score"], row["status"]) == ("7", "4.5", "graded")
    assert "Nearly there." in course.feedback("7")


@pytest.fixture
def course(tmp_path):
    course = Course(tmp_path / "my-class").with_lessons(LESSON).set_exam(longer(exam()))
    one = illustrated()
    cell(one, "why").source += (
        f'\n\n{TAG} <input class="score" id="drawn"> ![](https://example.org/a.png)'
        f"\n\n```\n{'wide ' * 60}\n```\n$${'x + ' * 60}x$$"
    )
    course.grade({"one/a.ipynb": one, "two/a.ipynb": stranded()})
    return course


@pytest.fixture
def url(course, page, serve):
    """Formgrader, opened. By the end, nothing may have failed or been fetched but MathJax."""
    url, token = serve("teach")
    faults = []

    def refuse(route):
        faults.extend([route.request.url] * ("/mathjax/" not in route.request.url))
        route.abort()

    page.context.route(lambda address: not address.startswith(url), refuse)
    page.context.on("weberror", lambda error: faults.append(error.error))
    page.context.on("response", lambda got: faults.extend([got.url] * (got.status >= 500)))
    page.goto(f"{url}/formgrader?token={token}")
    yield url
    page.context.unroute_all()  # the next test has another server
    assert faults == []


def drawn_pictures(page):
    return page.evaluate("[...document.images].map((image) => image.naturalWidth > 0)")


def press(page, button, said):
    button.click()
    expect(page.locator(".modal")).to_contain_text(said)
    page.reload()


def test_feedback_fits_a_phone(course, page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((course.root / "report.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.locator("tr", has_text="one").get_by_role("link", name="feedback").last.click()
    expect(page.locator("mfrac")).to_be_visible()
    assert drawn_pictures(page) == [True] * 3
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_marker_sees_the_work_and_settles_a_held_score(course, page, url):
    def open_work(student):
        page.goto(f"{url}/formgrader/manage_students/{student}/exam")
        page.locator("#main-table").get_by_role("link", name="exam").click()
        page.wait_for_function("window.formgrader?.grades?.loaded")

    open_work("one")
    for selector in "mfrac", ".output table", ".output img":
        expect(page.locator(selector)).to_be_visible()
    assert drawn_pictures(page) == [True] * 3
    assert page.locator("input.score").count() == 3 and page.evaluate("window.ran") is None
    expect(page.locator(".celltag_added")).to_have_text(["And more."])
    assert page.locator(".live-notebook a").count() == 0
    page.locator(".glyphicon.name-hidden").click()
    expect(page.locator(".live-notebook").get_by_text("one", exact=True)).to_be_visible()

    open_work("two")
    expect(page.locator(".alert")).to_contain_text("no_such_library")
    expect(page.get_by_text("Saved by the student")).to_be_visible()
    for number, name, waits in (1, "No", True), (2, "Full", True), (0, "Full", False):
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.get_by_role("button", name=f"{name} credit").nth(number).click()
        for table in "submissions/exam", "submitted_notebooks/exam/exam":
            rows = page.request.get(f"{url}/formgrader/api/{table}").json()
            assert [row["needs_manual_grade"] for row in rows if row["student"] == "two"] == [waits]
    assert course.run("export") == 0
    assert (course.rows()[1]["score"], course.rows()[1]["status"]) == ("7", "graded")
    page.keyboard.press("Escape")
    with page.expect_response(lambda response: response.url.endswith("/flag")):
        page.keyboard.press("Control+Shift+F")
    page.locator(".help").click()
    expect(page.locator(".modal")).to_contain_text("Flag the submission")
    for direction in "Next", "Prev":
        open_work("two")
        page.get_by_role("link", name=direction).click()
        expect(page.get_by_role("link", name="Manual Grading").first).to_be_visible()


def test_every_button_works_or_is_absent(course, page, url):
    row = page.locator("#main-table tr", has_text="exam")
    press(page, row.locator(".assign a"), "The students' copy is in")
    press(page, row.locator(".generate-feedback a"), "The pages are in")
    expect(row.locator(".preview a")).to_be_visible()
    expect(row.locator("a")).to_have_count(6)  # each is pressed here
    assert "Release" not in page.locator("body").inner_text()
    for column, listed in (".name", "source"), (".preview", "release"):
        with page.context.expect_page() as opened:
            row.locator(f"{column} a").click()
        expect(opened.value.locator(".jp-DirListing-item")).to_contain_text(["exam.ipynb"])
        expect(opened.value.locator(".jp-FileBrowser-crumbs")).to_contain_text(listed)
        opened.value.close()
    row.locator(".edit a").click()
    page.fill(".modal-duedate", "2030-01-02T03:04")
    page.get_by_role("button", name="Save").click()
    expect(row).to_contain_text("2030-01-02")
    page.reload()
    page.get_by_text("Add new assignment").click()
    page.fill(".modal .name", "quiz")
    page.get_by_role("button", name="Save").click()
    quiz = page.locator("#main-table tr", has_text="quiz")
    press(page, quiz.locator(".assign a"), "has no notebook")

    row.locator(".num-submissions a").click()
    one = page.locator("#main-table tr", has=page.locator(".student-id", has_text="one"))
    with FileLock(course.root / ".lock"):  # Autograde cannot finish before the server has answered
        with page.expect_request(lambda request: request.url.endswith("/autograde")):
            one.locator(".autograde a").click()
        for _ in range(5):
            assert page.request.get(f"{url}/formgrader/api/submissions/exam").ok
        expect(page.get_by_text("Please wait...")).to_be_visible()
    expect(page.locator("#success-modal")).to_contain_text("1 notebook graded")
    page.reload()
    press(page, one.locator(".generate-feedback a"), "The pages are in")
    assert page.locator(".release-feedback a").count() == 0

    page.get_by_role("link", name="Manage Students").click()
    page.get_by_text("Add new student").click()
    page.fill(".modal .id", "three")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#main-table")).to_contain_text("three")
    page.reload()
    page.locator("#main-table tr", has_text="three").locator(".edit a").click()
    page.fill(".modal-last-name", "Renamed")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Renamed").click()
    expect(page.locator("#main-table")).to_contain_text("exam")


def test_jupyterlab_offers_only_the_tools_that_work(page, url):
    page.goto(f"{url}/lab/tree/source/exam/exam.ipynb")
    expect(page.locator(".jp-Notebook")).to_contain_text("def double")
    assert page.get_by_text("Validate", exact=True).count() == 0
    assert page.request.get(f"{url}/nbgrader_version?version=0").status == 404

    page.get_by_role("menuitem", name="Nbgrader").click()
    entries = page.locator(".lm-Menu .lm-Menu-itemLabel:visible")
    expect(entries).to_have_text(["Formgrader", "Create assignment"])
    entries.last.click()
    expect(page.get_by_text("Total points")).to_be_visible()
    page.get_by_role("menuitem", name="Nbgrader").click()
    entries.first.click()
    row = page.frame_locator("#formgrader iframe").locator("#main-table tr", has_text="03_")
    row.locator(".preview a").click()
    expect(page.locator(".jp-DirListing-item")).to_contain_text(["03_gradient_descent.ipynb"])
