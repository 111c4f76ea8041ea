"""Help for sentences that quote what a student supplied."""


def printable(text: str) -> str:
    """A name can hold bytes that are no text, and codes that would drive a terminal."""
    return "".join(each if each.isprintable() else "?" for each in text)
