"""Writes the text of the document on standard input to standard output. It runs in the sandbox."""

import io
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any

Reader = Callable[[io.BytesIO], Iterable[str]]

OLD_OFFICE = {"doc", "xls", "ppt"}
EXIT_UNREADABLE = 2
# Logs and exports hold a few. A file with a larger share of them is binary.
STRAY_NULS = 0.001


class Unreadable(Exception):
    """Its message is for the person who uploaded the file."""


def read_pdf(file: io.BytesIO) -> Iterable[str]:
    import pypdf

    try:
        pages = [page.extract_text() for page in pypdf.PdfReader(file).pages]
    except pypdf.errors.FileNotDecryptedError:
        raise Unreadable("It is protected by a password.") from None
    if not any(page.strip() for page in pages):
        raise Unreadable("It has no text layer, and scans are not read.")
    return pages


def read_word(file: io.BytesIO) -> Iterator[str]:
    import docx

    def blocks(container: Any) -> Iterator[str]:
        for block in container.iter_inner_content():
            if hasattr(block, "rows"):
                yield from (_row(" ".join(blocks(c)) for c in row.cells) for row in block.rows)
            else:
                yield block.text

    return blocks(docx.Document(file))


def read_workbook(file: io.BytesIO) -> Iterator[str]:
    import openpyxl

    for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
        yield f"# {sheet.title}"
        sheet.reset_dimensions()  # Some programs state a sheet's size wrongly.
        yield from filter(None, map(_row, sheet.iter_rows(values_only=True)))


def read_slides(file: io.BytesIO) -> Iterator[str]:
    import pptx

    def texts(shapes: Any) -> Iterator[str]:
        for shape in shapes:
            if hasattr(shape, "shapes"):
                yield from texts(shape.shapes)
            elif getattr(shape, "has_table", False):
                yield from (_row(cell.text for cell in row.cells) for row in shape.table.rows)
            elif shape.has_text_frame:
                yield shape.text_frame.text

    for number, slide in enumerate(pptx.Presentation(file).slides, 1):
        yield f"# Slide {number}"
        yield from texts(slide.shapes)
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame):
            yield notes.text


def read_text(file: io.BytesIO) -> Iterable[str]:
    from bs4 import UnicodeDammit

    # A byte order mark comes first. Guessing from statistics misreads short files, even in UTF-8.
    decoded = UnicodeDammit(file.getvalue(), user_encodings=["utf-8", "windows-1252"])
    text = decoded.unicode_markup or ""
    if text.count("\0") > 1 + len(text) * STRAY_NULS:
        raise Unreadable("Only text, PDF, Word, Excel and PowerPoint files are read.")
    return [io.StringIO(text.replace("\0", ""), newline=None).read()]


READERS: dict[str, Reader] = {
    "pdf": read_pdf,
    "docx": read_word,
    "xlsx": read_workbook,
    "xlsm": read_workbook,
    "pptx": read_slides,
}


def _row(cells: Iterable[object]) -> str:
    return "\t".join("" if cell is None else str(cell) for cell in cells).rstrip("\t")


def extract(extension: str, content: bytes) -> str:
    if extension in OLD_OFFICE:
        raise Unreadable(f"Save it as .{extension}x: the older format is not read.")
    try:
        return "\n".join(READERS.get(extension, read_text)(io.BytesIO(content)))
    except Unreadable:
        raise
    except Exception as error:
        raise Unreadable(f"It is damaged, encrypted, or not a .{extension} file.") from error


def main() -> None:
    try:
        output, status = extract(sys.argv[1], sys.stdin.buffer.read()), 0
    except Unreadable as reason:
        output, status = str(reason), EXIT_UNREADABLE
    sys.stdout.buffer.write(output.encode(errors="replace"))
    sys.exit(status)


if __name__ == "__main__":
    main()
