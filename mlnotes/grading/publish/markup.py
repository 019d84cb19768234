"""Show Markdown, formulas and a cell's outputs as Jupyter does, in HTML that is safe anywhere.

Whatever is made here goes through the sanitiser last. It has no script, no control, no id or class
for a page's own script to find, and no address that a browser would fetch unasked.
"""

import base64
import re
from collections.abc import Mapping
from dataclasses import replace
from html import escape
from typing import Any
from urllib.parse import unquote

import mistune
import turbohtml
from turbohtml.clean import OnDisallowed, Policy, sanitize

from mlnotes.grading.publish.formulas import protect, typeset

LONGEST_MARKDOWN = 50_000  # characters of one cell or output, not counting its pictures
LONGEST_HTML = 300_000
ALL_TEXT = 1_000_000  # characters of one notebook
ALL_PICTURES = 30_000_000  # characters of base64 in one notebook

PICTURES = ("image/svg+xml", "image/png", "image/jpeg", "image/gif", "image/webp")
EMBEDDED = re.compile(f"data:({'|'.join(map(re.escape, PICTURES))});base64,([A-Za-z0-9+/=]+)")
COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
MARKDOWN = mistune.create_markdown(  # it lets everything through, for the sanitiser to judge
    renderer=mistune.HTMLRenderer(escape=False, allow_harmful_protocols=True),
    plugins=["strikethrough", "table", "url"],
)

TAGS = """a abbr b blockquote br caption center cite code col colgroup dd del details div dl dt em
    figcaption figure font h1 h2 h3 h4 h5 h6 hr i img ins kbd li mark ol p pre q s small span strike
    strong sub summary sup table tbody td tfoot th thead tr tt u ul
    math menclose mfrac mi mn mo mover mpadded mphantom mroot mrow mspace
    msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover"""
ATTRIBUTES = """align alt color colspan href open rowspan src start style title width
    accent columnalign display displaystyle fence form largeop linethickness lspace mathcolor
    mathvariant maxsize minsize movablelimits notation rspace scriptlevel stretchy"""
STYLES = "border color font-style font-weight justify-items text-align text-decoration"


def _safe_address(tag: str, attribute: str, value: str) -> str | None:
    """A picture must be in the page itself, and a link must lead out of it."""
    if attribute == "src":
        return value if tag == "img" and EMBEDDED.fullmatch(value) else None
    if attribute == "href":
        return value if tag == "a" and re.match("https?://|mailto:", value, re.I) else None
    return value


# For what a person typed. A tag that is not allowed is shown as text, which it may be meant as.
FOR_TYPED = Policy(
    tags=frozenset(TAGS.split()),
    attributes={"*": frozenset(ATTRIBUTES.split())},
    css_properties=frozenset(STYLES.split()),
    url_schemes=frozenset({"http", "https", "mailto", "data"}),
    attribute_filter=_safe_address,
    set_attributes={"a": {"target": "_blank", "rel": "noopener noreferrer"}},
)
# For what a program made, such as a pandas table. A tag that is not allowed is dropped.
FOR_GENERATED = replace(
    FOR_TYPED,
    on_disallowed_tag=OnDisallowed.STRIP,
    remove_with_content=frozenset({"script", "style", "svg", "title"}),
)


def safe(html: str) -> str:
    """Sanitise HTML again that was rendered earlier, since the file may have been changed."""
    return sanitize(html, FOR_GENERATED)


class Renderer:
    """Renders the parts of one notebook, up to its limits on text and on pictures."""

    def __init__(self) -> None:
        self.text_room, self.picture_room = ALL_TEXT, ALL_PICTURES

    def markdown(self, source: str, attachments: Any = None) -> str:
        """A text cell, with the pictures that were pasted into it."""
        pictures = dict(attachments) if isinstance(attachments, dict) else {}
        source, cut = self._cut(_detach(source, pictures), LONGEST_MARKDOWN)
        plain, restore = protect(source)
        try:
            html = restore(str(MARKDOWN(plain)))
        except Exception:  # one odd cell never stops a batch
            html = f"<pre>{escape(source)}</pre>"
        return self._finish(html, pictures, FOR_TYPED) + cut

    def text(self, text: str) -> str:
        """Text to be shown letter for letter."""
        text, cut = self._cut(COLOUR_CODE.sub("", text), LONGEST_MARKDOWN)
        return f"<pre>{escape(text)}</pre>{cut}"

    def output(self, bundle: Mapping[str, Any]) -> str:
        """The richest form of an output that has something to show without its scripts."""
        pictures: dict[str, Any] = {}
        html, cut = self._cut(_detach(_part(bundle, "text/html"), pictures), LONGEST_HTML)
        html = self._finish(html, pictures, FOR_GENERATED)
        if "<img" in html or turbohtml.parse_fragment(html).text.strip():
            return html + cut
        if markdown := _part(bundle, "text/markdown"):
            return self.markdown(markdown)
        if latex := _part(bundle, "text/latex"):
            latex, cut = self._cut(latex, LONGEST_MARKDOWN)
            return self._finish(escape(latex), {}, FOR_TYPED) + cut
        if _data_address(bundle):
            return self._finish('<img src="output" alt="A figure">', {"output": bundle}, FOR_TYPED)
        return self.text(_part(bundle, "text/plain") or "[an output that only Jupyter can show]")

    def _cut(self, text: str, longest: int) -> tuple[str, str]:
        """As much of the text as there is room for, and a notice if that is not all."""
        kept = text[: min(longest, self.text_room)]
        self.text_room -= len(kept)
        notice = "<p><i>[cut short: the rest is in the file that was handed in]</i></p>"
        return re.sub("[\ud800-\udfff]", "?", kept), notice if kept != text else ""

    def _finish(self, html: str, pictures: dict[str, Any], policy: Policy) -> str:
        """The HTML with its formulas typeset and its pictures embedded, sanitised."""
        tree = turbohtml.parse_fragment(html)
        typeset(tree)
        addresses = {name: _data_address(bundle) for name, bundle in pictures.items()}
        for image in tree.select("img"):
            name = (image.attr("src") or "").removeprefix("attachment:")
            address = addresses.get(name) or addresses.get(unquote(name), "")
            if 0 < len(address) <= self.picture_room:
                self.picture_room -= len(address)
                image.attrs["src"] = address
            else:
                why = "too large to show" if address else f"not in the notebook: {name[:200]}"
                image.replace_with(turbohtml.Text(f"[a picture that is {why}]"))
        return sanitize(tree, policy).strip()


def _detach(text: str, pictures: dict[str, Any]) -> str:
    """Move each picture that is in the text as base64, as Colab puts it, to `pictures`."""

    def move(found: re.Match[str]) -> str:
        name, kind, data = f"embedded-{len(pictures)}", found[1], found[2]
        pictures[name] = {kind: data}
        return f"attachment:{name}"

    return EMBEDDED.sub(move, text)


def _data_address(bundle: Any) -> str:
    """The bundle's picture as a `data:` address, or nothing if it has none."""
    for kind in PICTURES if isinstance(bundle, Mapping) else ():
        data = _part(bundle, kind)
        if kind == "image/svg+xml" and "<" in data:  # an output has it as text, a paste in base64
            data = base64.b64encode(data.encode("utf-8", "replace")).decode()
        if EMBEDDED.fullmatch(address := f"data:{kind};base64,{''.join(data.split())}"):
            return address
    return ""


def _part(bundle: Mapping[str, Any], kind: str) -> str:
    value = bundle.get(kind)
    return value if isinstance(value, str) else ""
