"""Text for a stream that lacks the report's signs, such as redirected output on Windows."""

import re
import unicodedata

_PLAIN = str.maketrans(
    {
        "−": "-", "–": "-", "─": "-", "×": "x", "±": "+/-", "…": "...", "“": '"', "”": '"',
        "’": "'", "✓": "+", "▲": "!", "■": "!!", "●": "*", "○": "o", "≥": ">=", "≤": "<=",
        **dict(zip("▁▂▃▄▅▆▇█", "_..::||#", strict=True)),
    }
)  # fmt: skip


def encodable(text: str, encoding: str | None) -> str:
    """Signs become their nearest ASCII, and other missing letters their escapes."""
    encoding = encoding or "utf-8"
    if text.encode(encoding, "ignore").decode(encoding) == text:
        return text
    text = re.sub("[⁻⁰¹²³⁴-⁹]+", lambda power: "^" + unicodedata.normalize("NFKC", power[0]), text)
    return text.translate(_PLAIN).encode(encoding, "backslashreplace").decode(encoding)
