"""The feedback pages, the report, and the notebook that Formgrader shows."""

import base64
import io
import json
import shlex
import sqlite3
from contextlib import closing
from urllib.parse import unquote

import nbformat
import pytest
import turbohtml
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from PIL import Image

from mlnotes.cli import main
from tests.grading.classes import cell, exam, graded_cell, sitting, written

SCHEME = "\n=== BEGIN MARK SCHEME ===\n## Classified\n=== END MARK SCHEME ==="
DRAW = """import matplotlib.pyplot as plt, pandas as pd
plt.plot([1, 4, 9])
plt.show()
pd.DataFrame({"twice": [2, 4]})"""


def picture(colour):
    Image.new("RGB", (60, 40), colour).save(file := io.BytesIO(), "png")
    return base64.b64encode(file.getvalue()).decode()


def longer(notebook, drawing="### BEGIN SOLUTION\npass\n### END SOLUTION"):
    """The exam with a drawing to mark by hand."""
    drawn = graded_cell(new_code_cell, drawing, "drawn", grade=True, solution=True, points=4)
    notebook.cells += [new_markdown_cell("## Draw it", id="ask"), drawn]
    return notebook


def illustrated():
    """A sitting with a formula, pasted pictures, an answer in an added cell, a plot and a table."""
    notebook = sitting(why="For 2<x, **twice** is $\\frac{4x}{2}$. ![](attachment:a.png)")
    cell(notebook, "why").attachments = {"a.png": {"image/png": picture("red")}}
    more = new_markdown_cell("And *more*. ![](attachment:b.png)")
    more.attachments = {"b.png": {"image/png": picture("blue")}}
    notebook.cells.append(more)
    return longer(notebook, DRAW)


def stranded():
    """A sitting that needs a file and a library that only the student has."""
    notebook = longer(sitting(), "plot(open('mine.csv'))")
    saved = new_output("display_data", {"image/png": picture("green")})
    cell(notebook, "drawn").outputs = [saved]
    cell(notebook, "double").source = "def double(x):\n    import no_such_library\n    return 2 * x"
    return notebook


def feedback(course, student):
    return turbohtml.parse(course.feedback(student))


def report(course):
    return turbohtml.parse((course.root / "report.html").read_text("utf-8"))


def words(node):
    return " ".join(node.text.split())


def autograded(course, student):
    return (course.root / "autograded" / student / "exam" / "exam.ipynb").read_text("utf-8")


@pytest.fixture(scope="module")
def drawn(make_course):
    course = make_course().set_exam(longer(exam()))
    course.grade({"one/a.ipynb": illustrated(), "two/a.ipynb": stranded()})
    return course


def test_feedback_shows_a_written_answer_as_jupyter_does(drawn):
    _, why, drawing = feedback(drawn, "one").select("section")
    assert "For 2<x, twice is" in why.text and why.select("strong") and why.select("mfrac")
    pictures = [image.attr("src").partition(",")[2] for image in why.select("img")]
    assert pictures == [picture("red"), picture("blue")]
    assert DRAW in drawing.text and "Saved by" not in drawing.text
    assert len(drawing.select("img")) == 1 and "twice" in drawing.select_one("table").text


def test_a_picture_that_could_not_be_drawn_again_is_shown_as_saved(drawn):
    for text in drawn.feedback("two"), autograded(drawn, "two"):
        assert picture("green") in text and "Saved by the student" in text


def test_a_held_score_gives_its_cause_to_the_marker_only(drawn):
    notebook = json.loads(autograded(drawn, "two"))
    nbformat.validate(notebook)
    banner = notebook["cells"][0]["source"]
    assert "no_such_library" in banner and "mlnotes accept" in banner
    assert "mlnotes accept" not in autograded(drawn, "one")
    note = next(row["note"] for row in drawn.rows() if row["student"] == "two")
    page = words(feedback(drawn, "two"))
    assert "This score is not final" in page and note.partition(". ")[0] not in page


def test_a_notebook_that_nbgrader_wrote_is_not_shown(course):
    course.grade({"one/a.ipynb": sitting(why="**Mine**")})
    written(course.root / "autograded", {"one/exam/exam.ipynb": exam()})
    assert course.run("export") == 0
    assert "<strong>Mine</strong>" in course.feedback("one")
    assert "model answer" not in course.feedback("one")


def test_a_picture_in_the_question_stays_with_it(course):
    question = new_markdown_cell("![](attachment:q.png)", id="question")
    question.attachments = {"q.png": {"image/png": picture("red")}}
    source, answered = exam(), sitting()
    for notebook in source, answered:
        notebook.cells.insert(1, question)
    course.set_exam(source).grade({"one/a.ipynb": answered})
    assert json.loads(autograded(course, "one"))["cells"][1]["attachments"] == question.attachments


def test_marks_are_shown_as_what_they_are(course):
    course.grade({"one/a.ipynb": sitting("2"), "two/a.ipynb": sitting(why="YOUR ANSWER HERE")})
    assert "… why – / 2 Your instructor has yet to mark this." in words(feedback(course, "one"))
    assert "○ why 0 / 2 Not answered." in words(feedback(course, "two"))
    course.mark("one", 3, name="test_double")
    course.mark("one", 1.5, "**Nearly**: $x^2$ is not 2<x.")
    with course.gradebook() as gradebook:
        gradebook.find_grade("why", "exam", "exam", "one").extra_credit = 1
        gradebook.db.commit()
    assert course.run("export") == 0
    page = feedback(course, "one")
    test, why = map(words, page.select("section"))
    assert test.startswith(
        "✓ test_double 3 / 3 Your instructor changed this mark. The tests gave 0"
    )
    assert why.startswith("◐ why 1.5 / 2 + 1 Marked by your instructor. Your instructor added 1 of")
    assert page.select(".comment strong") and page.select(".comment msup") and "2<x" in why
    assert "5.5 / 5" in words(page) and "not final" not in words(page)


def test_export_leaves_the_pages_of_a_lesson_that_awaits_its_regrade(course):
    course.grade({"one/a.ipynb": sitting()})
    before = course.feedback("one")
    for edit in exam(points=4), b"{":
        assert course.set_exam(edit).run("export") == 0
        assert course.feedback("one") == before
        assert report(course).select("a[href$='exam.html']")


def test_a_generated_id_is_never_an_exercises_name(course):
    def numbered(notebook):
        flags = dict(grade=True, locked=True, points=1)
        notebook.cells[3:3] = [
            graded_cell(new_code_cell, "assert double(0) == 0", "zero", **flags),
            new_markdown_cell(f"## Part *B*: [why](https://example.org)\nSay.{SCHEME}", id="b"),
        ]
        notebook.cells += [
            new_markdown_cell(f"{SCHEME}\nIs it **odd**?", id="c"),
            graded_cell(new_markdown_cell, "No.", "odd", grade=True, solution=True, points=1),
            graded_cell(new_markdown_cell, f"Tidy up.{SCHEME}", "tidy", task=True, points=1),
        ]
        for number, marked in enumerate(notebook.cells):
            if marks := marked.metadata.get("nbgrader"):
                marks.grade_id = marked.id = f"cell-0a1b2c3d4e5f6a7{number}"
                marks.locked |= marks.task
        return notebook

    source, answered = numbered(exam()), numbered(sitting("__import__('os')._exit(1)"))
    del answered.cells[3]
    course.set_exam(source).grade({"one/a.ipynb": answered})
    with closing(sqlite3.connect(course.root / "gradebook.db")) as db, db:  # as format 1 has it
        db.execute("UPDATE mlnotes_run SET trouble = 'the answer to cell-0a1b2c3d4e5f6a71 hung'")
    assert course.run("export") == 0
    page = feedback(course, "one")
    assert [words(heading)[2:] for heading in page.select("section h2")] == [
        *("double (1 of 2)", "double (2 of 2)"),
        *("Part B: why", "Is it odd?", "Tidy up."),
    ]
    assert "cell-0a1b" in course.rows()[0]["note"]
    for text in page.html, report(course).html:
        assert "cell-0a1b" not in text and "lassified" not in text and "“double (1 of 2)”" in text


def test_the_report_opens_on_what_to_do_and_links_to_everyone(course, tmp_path):
    settings = "c = get_config()\nc.CourseDirectory.feedback_directory = '../back #1 50%'"
    written(course.set_exam(longer(exam())).root, {"nbgrader_config.py": settings.encode()})
    unanswered = sitting(why="YOUR ANSWER HERE")
    rows = course.grade(
        {
            "done/a.ipynb": unanswered,
            "Zoë #2 50%?/my work #1.ipynb": sitting(),
            "-o'dd one/a.ipynb": stranded(),
            "cut/exam.ipynb": b"{",
        }
    )
    attention, everyone, *_ = report(course).select("section")
    groups = [words(summary) for summary in attention.select("summary")]
    assert groups == ["Needs review: 1", "Unreadable: 1", "Needs marking: 1"]
    lines = {words(line.select_one("td")): line for line in everyone.select("tr:has(td)")}
    rows = {student.lstrip("'"): row for student, row in rows.items()}  # as a spreadsheet shows it
    assert lines.keys() == rows.keys()
    for student, line in lines.items():
        assert rows[student]["status"] in line.text
        assert not rows[student]["score"] or f"{rows[student]['score']} / 9" in line.text
        page, notebook = (course.root / unquote(a.attr("href")) for a in line.select("a"))
        assert student in turbohtml.parse(page.read_text("utf-8")).text and notebook.is_file()
        assert not any({"#", "?"} & set(a.attr("href")) for a in line.select("a"))

    main(shlex.split(attention.select_one("td code").text)[1:])
    assert "Needs review" not in report(course).text
