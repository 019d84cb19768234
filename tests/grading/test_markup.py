"""What a student wrote, as Formgrader and the feedback show it."""

import re

from hypothesis import given
from hypothesis import strategies as st
from nbconvert.filters import markdown2html

from mlnotes.grading.autograded import as_text

PIECES = ["<img src=x>", "<", "img ", "[a]", "(javascript:b)", "[a]: c", "!", "`", "```", "$", "$$"]


@given(st.lists(st.sampled_from([*PIECES, "\n", "\r", "\n\n", "\u2028", "\f", " ", "- ", "> "])))
def test_no_markdown_becomes_a_tag_or_a_link(pieces):
    assert not re.search("<img|<a (?!class=.anchor-link)", markdown2html(as_text("".join(pieces))))
