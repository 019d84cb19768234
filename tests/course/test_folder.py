import os
import subprocess
import sys
from itertools import count

import pytest

from mlnotes.cli import main
from mlnotes.course import folder, storage
from mlnotes.course.reading import read_file
from tests.course import samples
from tests.course.samples import add, answered, lesson, sources, to_bytes

OLD = to_bytes(answered(lesson(words="Older")))
NEW = sources(answered(lesson()))


@pytest.fixture
def work(course):
    """A finished lesson, of an older edition."""
    (course / "01_doubling.ipynb").write_bytes(OLD)
    return course / "01_doubling.ipynb"


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def backups(course):
    return [path.read_bytes() for path in sorted(course.glob("backups/*.ipynb"))]


def test_only_missing_lessons_are_copied(course, work):
    (course / "02_powers.ipynb").unlink()
    assert folder.copy_missing(course) == [course / "02_powers.ipynb"]
    assert work.read_bytes() == OLD


def test_update_keeps_a_backup_and_then_has_nothing_to_do(course, work, capsys):
    assert main(["update"]) == 0
    assert (sources(read_file(work)), backups(course)) == (NEW, [OLD])
    assert "1 updated, 1 already up to date" in capsys.readouterr().out
    before = files(course)
    assert main(["update"]) == 0
    assert files(course) == before


def test_a_lesson_that_was_only_worked_in_is_up_to_date(course, work):
    notebook = answered(lesson())
    samples.show(notebook, "double", "✓")
    add(notebook, 4, "print(double(2))")
    add(notebook, 99, "")
    notebook.metadata.language_info = {"name": "python", "version": "3.13"}
    notebook.cells[0].metadata.update(tags=[], slideshow={"slide_type": ""})
    work.write_bytes(to_bytes(notebook))
    before = files(course)
    assert folder.update(course)
    assert files(course) == before


def test_a_renamed_lesson_is_known_by_its_content(course, work):
    renamed = work.rename(course / "week 1 (final) é.ipynb")
    assert folder.update(course)
    assert sources(read_file(renamed)) == NEW
    assert not work.exists()
    folder.reset(renamed)
    assert read_file(renamed) == lesson()


def test_a_scratch_notebook_is_not_turned_into_a_lesson(course):
    scratch = answered(lesson())
    scratch.cells = scratch.cells[3:5]
    (course / "scratch.ipynb").write_bytes(to_bytes(scratch))
    before = files(course)
    assert main(["update"]) == 0
    assert main(["reset", "scratch"]) == 1
    assert files(course) == before


def test_an_unreadable_file_is_named_and_untouched_and_the_rest_go_on(course, work, capsys):
    broken = course / "00_broken.ipynb"
    broken.write_bytes(OLD[:500])
    assert main(["update"]) == 1
    assert "00_broken.ipynb: left as it is. The file is truncated" in capsys.readouterr().out
    assert main(["reset", str(broken)]) == 1
    assert "00_broken.ipynb: left as it is" in capsys.readouterr().err
    assert (broken.read_bytes(), sources(read_file(work))) == (OLD[:500], NEW)


def test_a_backup_is_never_overwritten(course, work):
    versions = [to_bytes(answered(lesson(), which=f'which = "{letter}"')) for letter in "abc"]
    for version in versions:
        work.write_bytes(version)
        assert main(["reset", "01_doubling"]) == 0
        assert read_file(work) == lesson()
    assert sorted(backups(course)) == versions


@pytest.mark.parametrize(
    "typed", ["01", "1", "lesson1", "Lesson 01", "doubling", "1_doubling", "my-course/01"]
)
@pytest.mark.parametrize("file", ["01_doubling.ipynb", "02 second try.ipynb"])
def test_a_lesson_is_named_by_its_number_or_its_name(course, work, typed, file):
    work = work.rename(course / file)
    assert main(["reset", typed]) == 0
    assert (read_file(work), backups(course)) == (lesson(), [OLD])


@pytest.mark.parametrize("typed", ["0", "10", "001", "3", "doub", "lesson", "my-course", "gone/01"])
def test_what_names_no_lesson_resets_none(course, work, typed):
    before = files(course)
    assert main(["reset", typed]) == 1
    assert files(course) == before


def test_reset_does_not_choose_between_copies(course, work, capsys):
    (course / "copy.ipynb").write_bytes(OLD)
    assert main(["reset", "1"]) == 1
    assert "01_doubling.ipynb, copy.ipynb. Name the one" in capsys.readouterr().err
    assert backups(course) == []


def test_a_missing_file_is_not_taken_to_mean_its_renamed_copy(course, work):
    renamed = work.rename(course / "mine.ipynb")
    assert main(["reset", work.name]) == 0
    assert (read_file(work), renamed.read_bytes()) == (lesson(), OLD)


def test_reset_brings_back_a_deleted_lesson(course, work):
    work.unlink()
    assert main(["reset", "1"]) == 0
    assert read_file(work) == lesson()


def test_commands_work_from_inside_the_folder(course, work, monkeypatch):
    monkeypatch.chdir(course)
    assert main(["update"]) == 0
    assert sources(read_file(work)) == NEW


def test_the_originals_are_refused(course, capsys):
    assert main(["update", str(folder.NOTEBOOKS)]) == 1
    assert "originals" in capsys.readouterr().err


def test_without_a_backup_nothing_is_changed(course, work):
    (course / "backups").write_text("in the way", encoding="utf-8")
    assert (main(["update"]), main(["reset", str(work)])) == (1, 1)
    assert work.read_bytes() == OLD


@pytest.mark.parametrize("command", [["update"], ["reset", "01_doubling.ipynb"]])
def test_an_interruption_at_any_line_of_writing_loses_nothing(course, work, command):
    def interrupt(frame, event, arg):
        if frame.f_code.co_filename != storage.__file__:
            return None
        if event == "line" and next(lines) == stop:
            raise KeyboardInterrupt
        return interrupt

    finished, tracer = NEW if command == ["update"] else sources(lesson()), sys.gettrace()
    for stop in count():
        lines = count()
        for backup in course.glob("backups/*"):
            backup.unlink()
        work.write_bytes(OLD)
        sys.settrace(interrupt)
        try:
            code = main(command)
        finally:
            sys.settrace(tracer)
        assert backups(course) in ([], [OLD])
        assert work.read_bytes() == OLD or (
            backups(course) and sources(read_file(work)) == finished
        )
        if code == 0:
            assert stop > 20
            break


def test_a_process_that_dies_in_mid_write_leaves_the_file_whole(tmp_path):
    path = tmp_path / "work.ipynb"
    path.write_bytes(OLD)
    script = (
        "import os, pathlib, sys; from mlnotes.course import storage\n"
        "os.fsync = lambda file: os._exit(9)\n"
        "storage.write(pathlib.Path(sys.argv[1]), b'new')"
    )
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == 9
    assert path.read_bytes() == OLD
    assert folder.notebooks_in(tmp_path) == [path]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such permissions")
def test_a_linked_private_file_stays_linked_and_private(course, work, tmp_path):
    target = work.rename(tmp_path / "elsewhere.ipynb")
    target.chmod(0o600)
    work.symlink_to(target)
    assert folder.update(course)
    assert work.is_symlink() and sources(read_file(target)) == NEW
    assert target.stat().st_mode & 0o777 == 0o600
