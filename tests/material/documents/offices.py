"""Small real Word files, made at run time."""

import zipfile
from io import BytesIO

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls


def saved(document):
    document.save(file := BytesIO())
    return file.getvalue()


def zipped(members):
    with zipfile.ZipFile(file := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return file.getvalue()


def unzipped(data):
    with zipfile.ZipFile(BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def run(text, style=""):
    return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(runs, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{runs}</w:p>"


def docx_of(*blocks):
    """It has a hidden style, Secret, and lists 90 to 92, which count as 1., 1.1, (a) and I."""
    document = docx.Document()
    document.styles.add_style("Secret", 2).font.hidden = True
    document.styles.add_style("Kin", 2).base_style = document.styles["Secret"]
    forms = [
        ("decimal", "%1."),
        ("decimal", "%1.%2"),
        ("lowerLetter", "(%3)"),
        ("upperRoman", "%4."),
    ]
    levels = "".join(
        f'<w:lvl w:ilvl="{level}"><w:start w:val="1"/><w:numFmt w:val="{form}"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for level, (form, text) in enumerate(forms)
    )
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>'
    lists = f'<w:abstractNum w:abstractNumId="90">{levels}</w:abstractNum>' + "".join(
        f'<w:num w:numId="{number}"><w:abstractNumId w:val="90"/>{extra}</w:num>'
        for number, extra in [(90, ""), (91, ""), (92, restart)]
    )
    document.part.numbering_part.element.extend(_parsed(lists))
    document.element.body[:0] = _parsed("".join(blocks))
    return saved(document)


def _parsed(xml):
    return list(parse_xml(f"<w:body {nsdecls('w', 'm')}>{xml}</w:body>"))
