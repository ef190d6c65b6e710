"""Keeping users' text harmless in a terminal."""


def printable(text: object) -> str:
    """The text, with control characters spelt out."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in str(text))
