"""What the users' own words allow a sentence to do with them."""

import re

# A level such as Female, which needs no variable's name beside it, unlike yes or B.
SELF_EXPLAINING = re.compile(r"(?i)(?!(yes|true|false|none|low|high|medium|other)$)[^\W\d]{3,}.*")
# Things that a case has or lacks. Other columns of 0 and 1, such as sex or married, are not.
_THING = re.compile(
    r"(?i)(?!(.*[\W_])?(no|not|non|with|without|is|has|a|before|after|pre|post|under)[\W_])"
    r"(.*[\W_])?"
    r"(law|policy|program(me)?|scheme|plan|reform|ban|tax|subsidy|grant|offer|discount|coupon|voucher"
    r"|promo(tion)?|campaign|reminder|bonus|treatment|training|therapy|vaccine|insurance|tracker"
    r"|warranty|garage|garden|pool|balcony|parking|basement|fireplace)s?"
)
_LACKS_AND_HAS = {("0", "1"), ("false", "true"), ("no", "yes")}


def marks_presence(name: str, start: str, end: str) -> bool:
    """Whether a change between the two values reads as with the thing against without it."""
    return (start.casefold(), end.casefold()) in _LACKS_AND_HAS and bool(_THING.fullmatch(name))


def singular(unit: str) -> str:
    """The unit for one. Any that a dropped s could spoil, such as species, is left as given."""
    return (
        "inch"
        if unit == "inches"
        else re.sub(r"^([a-z]{2,}(?:[^aceiosu]|[^ahiosxz]e))s$", r"\1", unit)
    )
