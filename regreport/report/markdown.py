"""The consultant's own paragraphs. Raw HTML stays text, and nothing is linked or loaded."""

from typing import Any

from markupsafe import Markup, escape

from .document import Block, Bullets, Code, Heading, Paragraph, Row, Table

_WRAPPERS = {"strong": "<b>{}</b>", "em": "<i>{}</i>"}


def markdown_blocks(text: str) -> list[Block]:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    return _blocks(SyntaxTreeNode(parser.parse(text)))


def _blocks(parent: Any) -> list[Block]:
    blocks: list[Block] = []
    for node in parent.children:
        if node.type in ("bullet_list", "ordered_list"):
            items = [_inline(item) for item in node.children]
            style = "numbered" if node.type == "ordered_list" else "body"
            blocks.append(Bullets(items, style, int(node.attrs.get("start", 1))))
        elif node.type in ("fence", "code_block"):
            blocks.append(Code(node.content.rstrip()))
        elif node.type in ("paragraph", "heading"):
            blocks.append((Heading if node.type == "heading" else Paragraph)(_inline(node)))
        elif node.type == "table":
            blocks.append(_table(node))
        else:
            blocks += _blocks(node)
    return blocks


def _table(node: Any) -> Table:
    header, *body = (row.children for part in node.children for row in part.children)
    align = "".join("r" if "right" in cell.attrs.get("style", "") else "l" for cell in header)
    return Table("", list(map(_inline, header)), [Row(list(map(_inline, r))) for r in body], align)


def _inline(node: Any) -> Markup:
    if node.type in ("softbreak", "hardbreak"):
        return Markup(" ")
    if node.type in ("code_inline", "fence", "code_block"):
        return Markup("<code>{}</code>").format(node.content)
    if node.type == "text":
        return escape(node.content)
    if node.type == "ordered_list":  # within another list, whose item it joins
        items = enumerate(map(_inline, node.children), int(node.attrs.get("start", 1)))
        return Markup(" ").join(Markup("({}) {}").format(*item) for item in items)
    is_block = node.type in ("list_item", "bullet_list", "blockquote")
    inner = Markup(" " if is_block else "").join(map(_inline, node.children))
    if node.type == "link" and node.markup != "autolink":
        return Markup("{} ({})").format(inner, node.attrs["href"])
    return Markup(_WRAPPERS.get(node.type, "{}")).format(inner)
