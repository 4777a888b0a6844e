"""Generated Markdown as a Word file, laid out as an APA manuscript."""

import io
import re
from collections.abc import Iterator

import docx
from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml.ns import qn
from docx.shared import Inches, Pt, RGBColor
from docx.text.paragraph import Paragraph
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

# Word has real subscripts and superscripts, and many fonts lack these characters.
_SHIFTED = re.compile("([₀₁]+|[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+)")
_LEVEL = str.maketrans("₀₁⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "010123456789−")
_INDENT = Inches(0.5)


def word_file(text: str) -> bytes:
    """The bytes of a .docx file with the headings, paragraphs and tables of `text`."""
    document, heading = _blank_manuscript(), ""
    for block in SyntaxTreeNode(MarkdownIt("commonmark").enable("table").parse(text)).children:
        if block.type == "table":
            _add_table(document, block)
        elif block.type == "heading":
            paragraph = document.add_heading(level=int(block.tag[1]))
            _fill(paragraph, block)
            paragraph.paragraph_format.page_break_before = block.tag == "h1" and bool(heading)
            heading = paragraph.text
        else:
            paragraph = document.add_paragraph()
            _fill(paragraph, block)
            hanging = heading == "References"
            paragraph.paragraph_format.left_indent = _INDENT if hanging else None
            paragraph.paragraph_format.first_line_indent = -_INDENT if hanging else _INDENT
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def _blank_manuscript() -> Document:
    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    for section in document.sections:
        section.left_margin = section.right_margin = Inches(1)
    for name in ("Normal", "Heading 1", "Heading 2", "Heading 3"):
        style = document.styles[name]
        style.font.name, style.font.size = "Times New Roman", Pt(12)
        style.font.color.rgb = RGBColor(0, 0, 0)
        for theme in ("w:asciiTheme", "w:hAnsiTheme"):  # a theme's font would win over the name
            style.element.rPr.rFonts.attrib.pop(qn(theme), None)
        layout = style.paragraph_format
        layout.line_spacing, layout.space_before, layout.space_after = 2, Pt(0), Pt(0)
        if name in ("Heading 1", "Heading 2"):
            layout.alignment = WD_ALIGN_PARAGRAPH.CENTER
    return document


def _add_table(document: Document, block: SyntaxTreeNode) -> None:
    rows = [node.children for node in block.walk() if node.type == "tr"]
    table = document.add_table(len(rows), len(rows[0]), style="Table Grid")
    for row, cells in zip(table.rows, rows, strict=True):
        for cell, node in zip(row.cells, cells, strict=True):
            cell.paragraphs[0].paragraph_format.line_spacing = 1
            _fill(cell.paragraphs[0], node)
    document.add_paragraph()


def _fill(paragraph: Paragraph, block: SyntaxTreeNode) -> None:
    for text, italic in _spans(block, italic=False):
        for piece in filter(None, _SHIFTED.split(text)):
            run = paragraph.add_run(piece.translate(_LEVEL))
            run.italic = italic or None
            if piece[0] in "₀₁":
                run.font.subscript = True
            elif _SHIFTED.match(piece):
                run.font.superscript = True


def _spans(node: SyntaxTreeNode, *, italic: bool) -> Iterator[tuple[str, bool]]:
    if node.type in ("text", "code_inline"):
        yield node.content, italic
    for child in node.children:
        yield from _spans(child, italic=italic or node.type == "em")
