"""An instructor marks a written answer in Formgrader, offline, and exports the grade."""

from playwright.sync_api import expect

from tests.grading.classes import Course, read_csv, sitting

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
