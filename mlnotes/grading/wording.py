"""Scores, counts and other people's text, as they are shown to an instructor."""


def format_score(value: float | None) -> str:
    """A score as short as it can be written, to two decimals; nothing for no score."""
    return "" if value is None else f"{value:.2f}".rstrip("0").rstrip(".")


def counted(number: int, noun: str) -> str:
    """For instance "1 notebook" or "1,200 notebooks"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def printable(text: str) -> str:
    """The text with a space for each character that could steer a terminal or is not Unicode."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)
