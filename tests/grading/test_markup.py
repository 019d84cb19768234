"""What a student wrote, as Formgrader and the feedback show it."""

import base64
import re

import pytest
import turbohtml
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from nbconvert.filters import markdown2html, strip_files_prefix

from mlnotes.grading.publish import markup
from mlnotes.grading.publish.autograded import boxed
from mlnotes.grading.publish.markup import Renderer, safe

PNG = "iVBORw0KGgo="
PASTED = {"my plot.png": {"image/png": PNG}}


def shown(markdown):
    return turbohtml.parse_fragment(Renderer().markdown(markdown, PASTED))


@pytest.mark.parametrize(
    "markdown, selector, text",
    [
        ("If 2<x and **y**>3", "p:has(strong)", "If 2<x and y>3"),
        ("A List<int> here", "p", "A List<int> here"),
        ("```python\nif a<b: '$x$'\n```", "pre code", "if a<b: '$x$'\n"),
        ("`$a` and `$b`", "code + code", "$b"),
        ("[docs](https://example.org/$a$b)", "a[href='https://example.org/$a$b']", "docs"),
        ("|a|b|\n|-|-|\n|$|x|$|2|", "td math", "|x|"),
        ("$a_1*b_2*c_3$", "p > math:has(msub)", "a1*b2*c3"),
        ("$a<b$", "math", "a<b"),
        ("$$\na\n+ b\n$$", "math[display=block]", "a+b"),
        (r"\\(x\\)", "math", "x"),
        (r"\begin{aligned}a&=b\\c&=d\end{aligned}", "mtr + mtr", "c=d"),
        (r"$$a\\b$$", "mtr + mtr", "b"),
        ("<center>$x^2$</center>", "center msup", "x2"),
        (r"$\text{<b>}$", "mtext", "<b>"),
        (r"It costs $5 or $10.", "p", "It costs $5 or $10."),
        (r"From \$a to \$b", "p", "From $a to $b"),
        ("<span style='color: red; position: fixed'>a</span>", "[style='color: red']", "a"),
        ("![](https://example.org/a.png)", "p", "[a picture that is not in the notebook: ADDRESS]"),
    ],
)
def test_markdown_reads_as_in_jupyter(markdown, selector, text):
    text = text.replace("ADDRESS", "https://example.org/a.png")
    assert shown(markdown).select_one(selector).text == text


@pytest.mark.parametrize(
    "tex",
    [r"\frac{1", r"\frac{1}", "x^", "50% of x", r"\def\a{\a\a}\a", f"${'{' * 1500}{'}' * 1500}$"],
)
def test_a_bad_formula_stays_readable(tex):
    assert shown(f"So ${tex}$ it is.").text == f"So ${tex}$ it is."


@pytest.mark.parametrize(
    "markdown",
    [
        "![a](attachment:my%20plot.png)",
        "![a](<attachment:my plot.png>)",
        '<img src="attachment:my plot.png" width=200>',
        f"![a](data:image/png;base64,{PNG})",
    ],
)
def test_a_pasted_picture_is_shown(markdown):
    assert shown(markdown).select_one("img").attr("src") == f"data:image/png;base64,{PNG}"


SVG = "<svg xmlns='http://www.w3.org/2000/svg'><script>alert(1)</script></svg>"
TABLE = "<style>td {color: red}</style><table class=dataframe><tr><td>7</td></tr></table>"


@pytest.mark.parametrize(
    "bundle, expected",
    [
        ({"text/html": TABLE}, "<table><tbody><tr><td>7</td></tr></tbody></table>"),
        ({"image/png": f"{PNG}\n"}, f'src="data:image/png;base64,{PNG}"'),
        ({"image/svg+xml": SVG}, base64.b64encode(SVG.encode()).decode()),
        ({"text/html": "<div><script>draw()</script></div>", "image/png": PNG}, PNG),
        ({"text/latex": r"$\displaystyle \frac{1}{2}$"}, "<mfrac>"),
        ({"text/markdown": "*a*"}, "<em>a</em>"),
        ({"image/png": '"><b>'}, "<pre>&lt;plain&gt;</pre>"),
        ({"image/png": 7, "text/html": None}, "<pre>&lt;plain&gt;</pre>"),
    ],
)
def test_an_output_is_shown_in_its_richest_form(bundle, expected):
    html = Renderer().output(bundle | {"text/plain": "<plain>"})
    assert expected in html and "script" not in html.replace("scriptlevel", "")
    assert safe(html) == html


def test_a_notebook_has_only_so_much_room(monkeypatch):
    monkeypatch.setattr(markup, "ALL_PICTURES", 100)
    monkeypatch.setattr(markup, "ALL_TEXT", 500)
    renderer = Renderer()
    html = renderer.markdown("![](attachment:my%20plot.png)" * 5, PASTED)
    assert (html.count("<img"), html.count("too large")) == (2, 3)
    html = renderer.markdown("a" * 1000) + renderer.output({"text/html": "<b>a</b>" * 1000})
    assert len(html) < 700 and html.count("cut short") == 2


PIECES = (
    r"""<img src=x onerror=a()>|<|>|img |[a]|(javascript:b)|[a]: c|!|`|```|$|$$|\text{|}|"|'
|</div>|<div class=score id=why>|<li>|<dd>|<table>|<td>|<p>|<a href=/formgrader>|<a href="files/x">
|<a href="https://a.example/" title="|<math>|<mtext>|</math>|<svg>|<style>|<script>|<textarea>|<!--
|<input>|<button>|<form>|<iframe src=//a.example>|<details open ontoggle=a()>|</details>|</section>
|<b style="background: url(//a.example); position: fixed">|\href{//a.example}{a}|\style{top:0}{a}
|\class{score}{a}|![](//a.example/b)|![](attachment:none)|<a href="data:text/html,a">|&#10;|- |> |
""".replace("\n", "").split("|")
    + ["\n", "\r", "\n\n", "\u2028", "\f", "\0", "    "]
)


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_nothing_runs_loads_or_leaves_its_box(text):
    for html in Renderer().markdown(text), Renderer().output({"text/html": text}):
        formgrader = BeautifulSoup(strip_files_prefix(markdown2html(boxed(html))), "html.parser")
        for inside in str(formgrader), f"<div>{safe(boxed(html))}</div>":
            page = turbohtml.parse(f"<section><details>{inside}<hr></details></section>")
            box, _ = page.select("body > section > details > *")
            for element in box.select("*"):
                assert element.tag in markup.TAGS.split()
                assert not re.search(r"\b(id|class|name|src|on\w+)\b", " ".join(element.attrs))
                assert not re.search(r"url\(|position|top", element.attr("style") or "")
                assert (element.attr("href") or "https://").startswith("https://")
