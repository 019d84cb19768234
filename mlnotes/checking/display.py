"""Put a verdict in front of the learner, in a notebook or a plain script."""

import sys
from typing import Any

from mlnotes.checking.exercise import Exercise
from mlnotes.checking.values import like
from mlnotes.checking.verdict import Verdict

# A blank exercise has to raise, or nbgrader would give it full marks, and JupyterLab paints
# whatever is raised red. This style paints that one output grey.
NOT_STARTED_STYLE = """<style class="mlnotes-calm">
.jp-OutputArea:has(.mlnotes-calm) .jp-RenderedText[data-mime-type='application/vnd.jupyter.stderr']
  {background: var(--jp-layout-color2)}
.jp-OutputArea-child:has(.mlnotes-calm) {display: none}
</style>"""


class CheckFailed(AssertionError):
    """An answer did not pass. The text says why, and `mistake` is a short name for the cause."""

    def __init__(self, text: str, mistake: str | None = None) -> None:
        super().__init__(text)
        self.mistake = mistake

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a traceback."""
        return str(self).splitlines()


def say(text: str) -> None:
    """Print, even to a console that has no ✓ or θ."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    print(text.encode(encoding, "replace").decode(encoding))


def congratulate(text: str) -> None:
    """Print a pass. In a notebook its first line is green."""
    headline, newline, rest = text.partition("\n")
    say(f"\x1b[1;32m{headline}\x1b[0m{newline}{rest}" if in_notebook() else text)


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def illustrate(exercise: object, verdict: Verdict) -> None:
    """In a notebook, show what goes above a failure's text: the grey style, or two curves."""
    if not in_notebook():
        return
    from IPython.display import display

    if verdict.mistake == "not_started":
        display({"text/html": NOT_STARTED_STYLE, "text/plain": ""}, raw=True)
    elif isinstance(exercise, Exercise) and (figure := curves(exercise, verdict)):
        display(figure)


def curves(exercise: Exercise, verdict: Verdict) -> Any:
    """The learner's curve beside the expected one, if the result is a curve and can be drawn."""
    curve, trial = exercise.curve, verdict.shown
    if curve is None or trial is None or trial.right or trial.outcome.error:
        return None
    from mlnotes.plots.comparison import yours_and_expected

    case, result = trial.problem.case, trial.problem.result
    try:
        yours = curve.points(case, like(trial.outcome.value, result))
        return yours_and_expected(yours, curve.points(case, result), curve.x_label, curve.y_label)
    except (TypeError, ValueError, IndexError):  # too malformed to draw; the text says how
        return None
