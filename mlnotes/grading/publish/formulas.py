"""Find the TeX in a text, and turn it into MathML, which a browser draws with no script."""

import re
from collections.abc import Callable
from contextlib import suppress
from html import escape, unescape
from xml.etree import ElementTree

import turbohtml

# SLASH stands for the backslash before a bracket, which Markdown needs doubled.
FORMULA = r"""
      \\\$                                                      # a real dollar sign
    | \$\$ (?P<block>.{1,4000}?) \$\$
    | \$ (?P<inline>(?:\\.|(?!\n\n)[^$`\\]){1,1000}+) \$ (?!\d) # but not "$5 or $10"
    | SLASH\[ (?P<bracketed>.{1,1000}?) SLASH\]
    | SLASH\( (?P<parenthesized>.{1,1000}?) SLASH\)
    | (?P<environment>\\begin\{(?P<name>[A-Za-z]+\*?)\} .{0,4000}? \\end\{(?P=name)\})
"""
CODE = r"(?P<code> (?<![`~\\]) (?P<fence>`++|~{3,}+) .{1,20000}? (?<![`~]) (?P=fence) (?![`~]) )"
IN_MARKDOWN = re.compile(CODE + "|" + FORMULA.replace("SLASH", r"\\\\"), re.S | re.X)
IN_HTML = re.compile(FORMULA.replace("SLASH", r"\\\\?"), re.S | re.X)
STAND_IN = re.compile("QFORMULA[0-9]+Q")  # only letters, so that Markdown leaves it alone

# Shown as typed: macros, which can expand without end, and a bare %, which starts a TeX comment.
REFUSED = re.compile(r"\\(def|newcommand|newenvironment|DeclareMathOperator)(?![a-z])|(?<!\\)%")
MULTILINE = re.compile(r"(?<=begin|..end)\{(align|aligned|eqnarray|gather|gathered|multline)\*?\}")
# How many children these elements need. The converter gives fewer for a formula that is cut short.
CHILDREN = dict(mfrac=2, mroot=2, msub=2, msup=2, mover=2, munder=2, msubsup=3, munderover=3)
STYLES = {  # CSS for the MathML attributes that browsers ignore
    ("columnalign", "left"): "text-align: left; justify-items: start",
    ("columnalign", "right"): "text-align: right; justify-items: end",
    ("mathvariant", "bold"): "font-weight: bold",
    ("mathvariant", "bold-italic"): "font-weight: bold",
    ("notation", "box"): "border: 1px solid",
    ("notation", "updiagonalstrike"): "text-decoration: line-through",
}


def protect(markdown: str) -> tuple[str, Callable[[str], str]]:
    """Hide the formulas, whose `*` and `_` are not emphasis. The function puts them back."""
    formulas: dict[str, str] = {}

    def take_out(found: re.Match[str]) -> str:
        if found["code"]:
            return found[0]
        formulas[stand_in := f"QFORMULA{len(formulas)}Q"] = found[0]
        return stand_in

    def put_back(html: str) -> str:
        return STAND_IN.sub(lambda found: escape(formulas.pop(found[0], found[0])), html)

    return IN_MARKDOWN.sub(take_out, markdown), put_back


def typeset(tree: turbohtml.Node) -> None:
    """Replace each formula in the tree's text. Code is left alone."""
    for node in list(tree.descendants):
        if isinstance(node, turbohtml.Text) and IN_HTML.search(text := node.data):
            if node.parent and node.parent.closest("code, pre, math, script, style, textarea"):
                continue
            html, end = [], 0
            for found in IN_HTML.finditer(text):
                html += [escape(text[end : found.start()]), _shown(found)]
                end = found.end()
            node.replace_with(*turbohtml.parse_fragment("".join(html) + escape(text[end:])))


def _shown(found: re.Match[str]) -> str:
    """The formula as MathML, or else as it was typed."""
    inline = found["inline"] or found["parenthesized"]
    tex = inline or found["block"] or found["bracketed"] or found["environment"]
    if not tex:
        return "$"
    with suppress(Exception):  # the converter raises many kinds
        return _mathml(tex, "inline" if inline else "block")
    return f"<code>{escape(found[0])}</code>"


def _mathml(tex: str, display: str) -> str:
    from latex2mathml.converter import convert_to_element  # slow, and most answers have no formula

    bare = re.sub(r"\\.", "", tex)
    if REFUSED.search(tex) or bare.count("{") != bare.count("}"):
        raise ValueError(tex)
    if r"\\" in tex and r"\begin" not in tex:
        tex = rf"\begin{{matrix}}{tex}\end{{matrix}}"
    math = convert_to_element(MULTILINE.sub("{align*}", tex), display=display)
    for element in math.iter():
        if len(element) != CHILDREN.get(element.tag, len(element)):
            raise ValueError(tex)
        element.text = unescape(element.text or "")
        if styles := [STYLES[pair] for pair in element.items() if pair in STYLES]:
            element.set("style", "; ".join(styles))
    return ElementTree.tostring(math, encoding="unicode", short_empty_elements=False)
