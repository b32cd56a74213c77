"""OpenDocument sheets, whose merged cells are read apart from their values."""

import zipfile

NAMESPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "table", "text")
)
COVERED = "<table:covered-table-cell/>"


def cell(value, more=""):
    if isinstance(value, str):
        kind, content = 'office:value-type="string"', f"<text:p>{value}</text:p>"
    else:
        kind, content = f'office:value-type="float" office:value="{value}"', ""
    return f"<table:table-cell {kind} {more}>{content}</table:table-cell>"


def sheet(name, *rows):
    body = "".join(f"<table:table-row>{''.join(row)}</table:table-row>" for row in rows)
    return f'<table:table table:name="{name}">{body}</table:table>'


def test_opendocument(tmp_path, read):
    tall = 'table:number-rows-spanned="2" table:number-columns-spanned="1"'
    margin = '<table:table-cell table:number-columns-repeated="2"/>'
    about = sheet("About", [cell("Notes", tall)], [COVERED])
    data = sheet(
        "Data",
        [margin, cell("region"), cell("sales")],
        [margin, cell("North", tall), cell(1.5)],
        [margin, COVERED, cell(4)],
        [margin, cell("South"), cell(2)],
    )
    with zipfile.ZipFile(tmp_path / "book.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr(
            "content.xml",
            f"<office:document-content {NAMESPACES}><office:body><office:spreadsheet>{about}{data}"
            "</office:spreadsheet></office:body></office:document-content>",
        )
    frame, notices = read(tmp_path / "book.ods")
    assert frame.rows() == [("North", 1.5), ("North", 4), ("South", 2)]
    assert "`sheet`" in notices
