"""The palette: one accent, greys, and a colour for each status."""

INK, MUTED, RULE, DOTS = "#1d2530", "#5c6775", "#dde2e8", "#66717f"
STATUS = {
    "sound": "#1e6b45", "pass": "#1e6b45", "unchecked": MUTED, "caution": "#8a5a00",
    "problem": "#a52a2a",
}  # fmt: skip
SECONDARY = ("#c0682b", "#3d8b6e", "#7a5aa6", MUTED)


def blend(colour: str, other: str, share: float) -> str:
    """`share` of the way from one colour to the other."""
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(a + share * (b - a)) for a, b in pairs).hex()


def tint(colour: str) -> str:
    return blend(colour, "#ffffff", 0.92)


def legible(colour: str) -> str:
    """Darkened until text in it has a contrast of 4.5 on white."""
    red, green, blue = ((value / 255) ** 2.2 for value in bytes.fromhex(colour[1:]))
    is_dark = 0.2126 * red + 0.7152 * green + 0.0722 * blue <= 0.183
    return colour if is_dark else legible(blend(colour, "#000000", 0.05))
