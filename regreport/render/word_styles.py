"""The page and the styles of a Word report, so that an editor can restyle it in one place."""

from typing import Any

from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_TAB_ALIGNMENT
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Inches, Mm, Pt, RGBColor

from ..report.charts.colours import INK, MUTED
from ..report.document import Look
from .figures import TEXT_WIDTH

PAPER = {"a4": (Mm(210), Mm(297)), "letter": (Inches(8.5), Inches(11))}
FONT, CODE_FONT = "Calibri", "Consolas"
# Name: size, bold, colour ("" for the accent), space before and after, kept with what follows.
STYLES = {
    "Normal": (10, False, INK, 0, 6, False),
    "Kind": (9, True, "", 0, 2, True),
    "Title": (22, True, INK, 0, 6, True),
    "Details": (9.5, False, MUTED, 0, 4, False),
    "Heading 1": (15, True, "", 14, 5, True),
    "Heading 2": (11.5, True, INK, 12, 4, True),
    "Lead": (11.5, False, INK, 0, 6, False),
    "Note": (8.5, False, MUTED, 3, 8, False),
    "Caption": (9, False, INK, 8, 4, False),
    "Table Text": (9, False, INK, 2, 2, False),
    "Panel Title": (9, True, INK, 4, 0, True),
    "Code": (8, False, INK, 2, 8, False),
    "Footer": (8, False, MUTED, 0, 0, False),
}


def element(tag: str, **attributes: Any) -> Any:
    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(v) for name, v in attributes.items()})


def rgb(colour: str) -> RGBColor:
    return RGBColor.from_string(colour[1:].upper())


def add_field(paragraph: Any, instruction: str, shown: str) -> None:
    """A number that Word keeps up to date."""
    field = element("fldSimple", instr=instruction)
    run = paragraph.add_run(shown, "Strong" if instruction.startswith("SEQ") else None)
    paragraph._p.append(field)
    field.append(run._r)


def new_numbering(file: Any, start: int) -> int:
    """Without its own, each list would go on from the one before."""
    numbering = file.part.numbering_part.element
    usual = numbering.num_having_numId(file.styles["List Number"].element.pPr.numPr.numId.val)
    own = numbering.add_num(usual.abstractNumId.val)
    own.add_lvlOverride(0).add_startOverride(start)
    return int(own.numId)


def set_up(file: Any, look: Look, title: str) -> None:
    page = file.sections[0]
    page.page_width, page.page_height = PAPER[look.paper]
    page.left_margin = page.right_margin = (page.page_width - Inches(TEXT_WIDTH)) // 2
    page.top_margin, page.bottom_margin = Mm(18), Mm(20)
    for name, (size, bold, colour, before, after, keep) in STYLES.items():
        if name not in file.styles:
            file.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = file.styles["Normal"]
        style = file.styles[name]
        # The default template ties headings to theme fonts and rules off its title.
        for leftover in style.element.xpath(".//w:rFonts | .//w:pBdr | .//w:tabs"):
            leftover.getparent().remove(leftover)
        style.font.name = CODE_FONT if name == "Code" else FONT
        style.font.size, style.font.bold = Pt(size), bold
        style.font.color.rgb = rgb(colour or look.accent)
        layout = style.paragraph_format
        layout.space_before, layout.space_after = Pt(before), Pt(after)
        layout.keep_with_next, layout.line_spacing = keep, 1.0
    file.styles["Kind"].font.all_caps = True
    lead = file.styles.add_style("Lead Bullet", WD_STYLE_TYPE.PARAGRAPH)
    lead.base_style, lead.font.size = file.styles["List Bullet"], Pt(STYLES["Lead"][0])
    for leftover in file.styles["List Bullet"].element.xpath(".//w:contextualSpacing"):
        leftover.getparent().remove(leftover)
    file.styles["List Bullet"].paragraph_format.space_after = Pt(3)
    footer = page.footer.paragraphs[0]
    footer.paragraph_format.tab_stops.add_tab_stop(Inches(TEXT_WIDTH), WD_TAB_ALIGNMENT.RIGHT)
    footer.add_run(f"{title[:110]}\t")
    add_field(footer, "PAGE", "1")
