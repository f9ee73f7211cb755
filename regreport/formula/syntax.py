"""Parses formulas and expressions with R's precedence."""

import re
import unicodedata
from dataclasses import dataclass
from typing import NoReturn

from ..core.errors import InputError, quoted
from .nodes import COMPARISONS, Node

MOST_CHARACTERS = 50_000
MOST_NESTING = 30
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"

_LOOK_ALIKES = str.maketrans(
    {**dict.fromkeys("∼˜～⁓〜∽", "~"), **dict.fromkeys("−–—‐‑", "-"), **dict.fromkeys("×∗", "*")}
    | {"ˆ": "^", "≤": "<=", "≥": ">=", "≠": "!=", "\u200b": ""}
)
_QUOTED = re.compile(r"""(`[^`]*`|["“„][^"”“]*["”“]|['‘’][^'’]*['’])""")
_OPERATOR = re.compile(r"%in%|%/?%|\*\*|[=!<>]=|&&?|\|\|?|[-+*/:^~<>!(),=]")
_NUMBER = re.compile(r"([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?L?")
_PACKAGE = re.compile(r"(stats|splines|base|survival)::|(np|numpy|math)\.(?=\w+\s*\()")
_OWN_SLOPES = re.compile(r"([\w.]+)\[+\s*([^\W\d][\w.]*)\s*\]+")  # as fixest writes them
_SYNONYMS = {"**": "^", "&&": "&", "||": "|"}
_CONSTANTS = {"TRUE": "TRUE", "True": "TRUE", "FALSE": "FALSE", "False": "FALSE", "NA": "NA"}
_LEVELS = (
    ("~",),
    ("|",),
    ("&",),
    COMPARISONS,
    ("+", "-"),
    ("*", "/"),
    ("%in%", "%%", "%/%"),
    (":",),
)
_RANK = {sign: rank for rank, signs in enumerate(_LEVELS) for sign in signs} | {"^": len(_LEVELS)}
_PREFIX_RANK = {"!": _RANK["=="], "-": _RANK["^"], "+": _RANK["^"]}


@dataclass(frozen=True)
class Token:
    kind: str
    text: str


def parse(text: str) -> Node:
    if not isinstance(text, str) or not text.strip():
        raise InputError('The formula must be text such as "sales ~ facebook".')
    if len(text) > MOST_CHARACTERS:
        raise InputError(
            f"The formula is longer than {MOST_CHARACTERS:,} characters. A dot stands for all "
            "other columns: y ~ ."
        )
    tokens = _tokens(text)
    if len(tokens) == 1 and tokens[0].kind == "text":  # pasted with its quotation marks
        tokens = _tokens(tokens[0].text)
    return _Parser(tokens, text).whole()


def typed_names(tree: Node) -> set[str]:
    return {node.text for node in tree.walk() if node.kind in ("name", "text")}


def _tokens(text: str) -> list[Token]:
    tokens = []
    for index, piece in enumerate(_QUOTED.split(text)):
        if index % 2:
            tokens.append(Token("name" if piece[0] == "`" else "text", piece[1:-1]))
        else:
            tokens += _unquoted_tokens(piece.translate(_LOOK_ALIKES))
    return tokens


def _unquoted_tokens(piece: str) -> list[Token]:
    # NFKC would turn x² into x2, which may be another column.
    runs = re.split(f"([{SUPERSCRIPTS}])", piece)
    piece = "".join(r if r in SUPERSCRIPTS else unicodedata.normalize("NFKC", r) for r in runs)
    piece = _PACKAGE.sub("", piece)
    tokens = []
    at = 0
    while at < len(piece):
        end = at
        while end < len(piece) and _is_name_letter(piece[end]):
            end += 1
        number, sign = _NUMBER.match(piece, at), _OPERATOR.match(piece, at)
        if number and number.end() >= end:
            tokens.append(Token("number", number[0].rstrip("L")))
            end = number.end()
        elif end > at:
            word = piece[at:end]
            tokens.append(Token("constant" if word in _CONSTANTS else "name", word))
        elif sign:
            tokens.append(Token("sign", _SYNONYMS.get(sign[0], sign[0])))
            end = sign.end()
        elif piece[at] == "$" and piece[at - 1 : at].isalnum():
            raise InputError("Name each column alone: write sales, not data$sales.")
        elif piece[at] == "[" and (slopes := _OWN_SLOPES.search(piece)):
            unit, along = slopes.groups()
            raise InputError(
                f"Slopes cannot be absorbed, as {slopes[0]} asks. For each {unit}'s own slope, add "
                f"the term factor({unit}):{along} before the |, and absorb {unit} after it. If "
                "that is a column's name, put it in single quotes."
            )
        elif not piece[at].isspace():
            raise InputError(
                f"The formula has a stray {quoted(piece[at])}. Close every quotation mark, and put "
                "a column name with unusual characters in single quotes, such as 'growth %'."
            )
        at = max(end, at + 1)
    return tokens


def _is_name_letter(letter: str) -> bool:
    return letter in "._" or unicodedata.category(letter)[0] in "LMN"


class _Parser:
    def __init__(self, tokens: list[Token], source: str) -> None:
        self.tokens = [*tokens, Token("end", "")]
        self.source = source
        self.at = 0
        self.depth = 0

    def whole(self) -> Node:
        tree = self.expression(0)
        if self.tokens[self.at].kind != "end":
            self.unexpected()
        return tree

    def sign(self, ahead: int = 0) -> str:
        token = self.tokens[min(self.at + ahead, len(self.tokens) - 1)]
        return token.text if token.kind == "sign" else ""

    def expression(self, lowest: int) -> Node:
        self.depth += 1
        if self.depth > 2 * MOST_NESTING:
            raise InputError(f"The formula is nested more than {MOST_NESTING} levels deep.")
        left = self.operand()
        while (rank := _RANK.get(self.sign(), -1)) >= lowest:
            parts, signs = [left], []
            while _RANK.get(self.sign()) == rank:
                signs.append(self.sign())
                self.at += 1
                # Only powers group from the right.
                parts.append(self.expression(rank if signs[-1] == "^" else rank + 1))
            left = Node("chain", parts=tuple(parts), tags=tuple(signs))
        self.depth -= 1
        return left

    def operand(self) -> Node:
        token, sign = self.tokens[self.at], self.sign()
        if token.kind == "end" or (sign and sign not in ("(", *_PREFIX_RANK)):
            self.unexpected()
        self.at += 1
        if sign == "(":
            inner = self.expression(1)
            self.close()
            return Node("group", parts=(inner,))
        if sign:
            return Node("prefix", sign, (self.expression(_PREFIX_RANK[sign]),))
        if token.kind == "name":
            return self.call(token.text) if self.sign() == "(" else Node("name", token.text)
        if token.kind == "constant":
            return Node("constant", _CONSTANTS[token.text])
        return Node("number" if token.kind == "number" else "text", token.text)

    def call(self, function: str) -> Node:
        arguments: list[Node] = []
        keywords = []
        while self.sign() == ("," if arguments else "("):
            self.at += 1
            has_keyword = self.tokens[self.at].kind == "name" and self.sign(1) == "="
            keywords.append(self.tokens[self.at].text if has_keyword else "")
            self.at += 2 * has_keyword
            arguments.append(self.expression(1))
        self.close()
        return Node("call", function, tuple(arguments), tuple(keywords))

    def close(self) -> None:
        if self.sign() != ")":
            self.unexpected()
        self.at += 1

    def unexpected(self) -> NoReturn:
        token = self.tokens[self.at]
        start = f"Cannot read {quoted(self.source, 120)}:"
        if token.kind == "end":
            raise InputError(f"{start} it ends too early. Finish the last term or close a bracket.")
        where = f"after {quoted(self.tokens[self.at - 1].text)}" if self.at else "at the start"
        advice = {
            "=": "Write ~ between the response and the predictors, and == to compare.",
            ",": "Join predictors with +.",
            "~": "A formula has one response, then one ~, then the predictors.",
        }.get(
            self.sign(),
            "Join terms with +, and put a name with spaces or brackets in single quotes, such as "
            "'Body Mass (g)'.",
        )
        raise InputError(f"{start} {quoted(token.text)} is unexpected {where}. {advice}")
