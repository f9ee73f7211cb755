"""The least that a reader needs of an .xls, .xlsb or .ods file: one sheet of numbers and text."""

import struct
import zipfile

import xlwt


def _rows(frame):
    return [list(frame.columns), *frame.astype(object).to_numpy().tolist()]


def write_xls(frame, path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for row, cells in enumerate(_rows(frame)):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(path)


def write_ods(frame, path):
    def cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p>'
        return f'<table:table-cell office:value-type="float" office:value="{value}">'

    rows = "".join(
        f"<table:table-row>{''.join(cell(v) + '</table:table-cell>' for v in row)}"
        "</table:table-row>"
        for row in _rows(frame)
    )
    with zipfile.ZipFile(path, "w") as file:
        file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        file.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        file.writestr("content.xml", f'<table:table table:name="Data">{rows}</table:table>')


def _record(kind, body=b""):
    return (
        bytes([kind] if kind < 128 else [kind % 128 + 128, kind // 128]) + bytes([len(body)]) + body
    )


def _wide(text):
    return struct.pack("<I", len(text)) + text.encode("utf-16-le")


def write_xlsb(frame, path):
    """A sheet that holds only a chart comes first. The numbers are the records of MS-XLSB."""
    cells = b""
    for row, values in enumerate(_rows(frame)):
        cells += _record(0, struct.pack("<I13x", row))
        for column, value in enumerate(values):
            kind, body = (
                (6, _wide(value)) if isinstance(value, str) else (5, struct.pack("<d", value))
            )
            cells += _record(kind, struct.pack("<II", column, 0) + body)
    size = _record(148, struct.pack("<4I", 0, len(frame), 0, frame.shape[1] - 1))
    parts = {
        "chartsheet": _record(129) + _record(130),
        "worksheet": _record(129) + size + _record(145) + cells + _record(146) + _record(130),
    }
    listed = b"".join(
        _record(156, struct.pack("<II", 0, number) + _wide(kind) + _wide(kind))
        for number, kind in enumerate(parts, 1)
    )
    family = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

    def links(**targets):
        written = (
            f'<Relationship Id="{kind}" Type="{family}/{kind}" Target="{target}"/>'
            for kind, target in targets.items()
        )
        return f"<Relationships>{''.join(written)}</Relationships>"

    with zipfile.ZipFile(path, "w") as file:
        book = _record(131) + _record(143) + listed + _record(144) + _record(132)
        file.writestr("xl/workbook.bin", book)
        file.writestr("_rels/.rels", links(officeDocument="xl/workbook.bin"))
        file.writestr("xl/_rels/workbook.bin.rels", links(**{k: f"{k}s/sheet1.bin" for k in parts}))
        for kind, content in parts.items():
            file.writestr(f"xl/{kind}s/sheet1.bin", content)
