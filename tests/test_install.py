"""Installed away from the checkout, from a wheel or from git, `mlnotes start` serves the course."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from urllib.error import HTTPError

import pytest

from mlnotes.course.folder import lesson_files
from tests.serving import serving

CHECKOUT = Path(__file__).parent.parent
PACKAGED = ["mlnotes", "data", "notebooks", "solutions", "pyproject.toml", "README.md", "LICENSE"]


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def as_wheel(source):
    run(sys.executable, "-m", "build", "--no-isolation", cwd=source)  # by way of the sdist
    return next(source.glob("dist/*.whl"))


def as_git_url(source):
    if shutil.which("git") is None:
        pytest.skip("Installing from a git URL needs git.")
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    run("git", "init", cwd=source)
    run("git", "add", ".", cwd=source)
    run("git", *author, "commit", "--no-gpg-sign", "--message", "Everything", cwd=source)
    return f"git+{source.as_uri()}"


def install(package, environment):
    """A new environment with its own mlnotes, which borrows the dependencies of this one."""
    venv.create(environment, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": str(environment)}))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"), encoding="utf-8")
    (environment / "share").symlink_to(Path(sys.prefix, "share"))
    options = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"]
    run(environment / "bin/python", "-m", "pip", "install", *options, package, cwd=environment)


@pytest.mark.parametrize("package", [as_wheel, as_git_url])
def test_an_installed_copy_serves_the_course(package, tmp_path):
    source, environment = tmp_path / "source", tmp_path / "environment"
    source.mkdir()
    for name in [*PACKAGED, ".gitignore"]:
        copy = shutil.copytree if (CHECKOUT / name).is_dir() else shutil.copy
        copy(CHECKOUT / name, source / name)
    install(package(source), environment)
    shutil.rmtree(source)

    script = "from mlnotes import datasets, paths; datasets.houses(); print(paths.ROOT)"
    root = Path(run(environment / "bin/python", "-c", script, cwd=tmp_path).strip())
    assert root.is_relative_to(environment.resolve())
    assert len(list(root.glob("solutions/*.ipynb"))) == len(lesson_files()) > 0

    theirs = tmp_path / "my-course" / lesson_files()[0].name
    theirs.parent.mkdir()
    theirs.write_bytes(b"their work")
    with serving([environment / "bin/mlnotes", "start"], tmp_path) as server:
        assert server.url.startswith(("http://localhost:", "http://127.0.0.1:"))
        assert b"JupyterLab" in server.get("lab").read()
        listed = sorted(item["name"] for item in json.load(server.get("api/contents"))["content"])
        assert listed == [path.name for path in lesson_files()]
        kernel = json.load(server.get("api/kernelspecs"))["kernelspecs"]["python3"]
        assert Path(kernel["spec"]["argv"][0]).parent == environment / "bin"
        with pytest.raises(HTTPError, match="403"):
            server._replace(token="").get("api/contents")
    assert theirs.read_bytes() == b"their work"
