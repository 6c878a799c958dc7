"""Finds the objects that a page draws: text, pictures, table borders, and strikes through words."""

from collections.abc import Iterator
from ctypes import c_float, c_int, c_uint
from functools import partial
from typing import Any, NamedTuple

import pypdfium2 as pdfium  # type: ignore[import-untyped]
import pypdfium2.raw as raw  # type: ignore[import-untyped]

from ingestion.reading.layout.words import LineSegment, Point, segments_along

_MAX_DEPTH = 15
_MAX_PATHS = 20_000
_MAX_POINTS = 5_000
"""A page or a path with more is a drawing."""


class Drawings(NamedTuple):
    paths: list[tuple[Any, pdfium.PdfMatrix]]
    """Each path comes with the matrix from the form that holds it to the page."""
    pictures: list[tuple[float, float, float, float]]
    """Each picture is given by its left, bottom, right and top."""
    texts: list[Any]
    """The objects that show text."""


def drawings_of(page: pdfium.PdfPage) -> Drawings:
    """Collects a page's drawings with the raw API, since the library's own walk is much slower."""
    found = Drawings([], [], [])

    def gather(objects: Iterator[Any], outer: pdfium.PdfMatrix, depth: int) -> None:
        for handle in objects:
            kind = raw.FPDFPageObj_GetType(handle)
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                found.texts.append(handle)
            elif kind == raw.FPDF_PAGEOBJ_PATH:
                found.paths.append((handle, outer))
            elif kind == raw.FPDF_PAGEOBJ_IMAGE:
                found.pictures.append(_matrix(handle, outer).on_rect(0, 0, 1, 1))
            elif kind == raw.FPDF_PAGEOBJ_FORM and depth < _MAX_DEPTH:
                indexes = range(raw.FPDFFormObj_CountObjects(handle))
                inner = map(partial(raw.FPDFFormObj_GetObject, handle), indexes)
                gather(inner, _matrix(handle, outer), depth + 1)

    indexes = range(raw.FPDFPage_CountObjects(page.raw))
    gather(map(partial(raw.FPDFPage_GetObject, page.raw), indexes), pdfium.PdfMatrix(), 0)
    return found


def _matrix(handle: Any, outer: pdfium.PdfMatrix) -> pdfium.PdfMatrix:
    own = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(handle, own)
    return pdfium.PdfMatrix.from_raw(own).multiply(outer)


def segments_of(page: pdfium.PdfPage, drawings: Drawings) -> Iterator[LineSegment]:
    for path, outer in drawings.paths[:_MAX_PATHS]:
        yield from _drawn(path, outer)
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        if raw.FPDFAnnot_GetSubtype(annotation) == raw.FPDF_ANNOT_STRIKEOUT:
            yield from _struck_out(annotation)
        raw.FPDFPage_CloseAnnot(annotation)


def _drawn(path: Any, outer: pdfium.PdfMatrix) -> Iterator[LineSegment]:
    filled, stroked = c_int(), c_int()
    raw.FPDFPath_GetDrawMode(path, filled, stroked)
    red, green, blue, alpha = c_uint(), c_uint(), c_uint(), c_uint(255)
    colour = raw.FPDFPageObj_GetStrokeColor if stroked else raw.FPDFPageObj_GetFillColor
    colour(path, red, green, blue, alpha)
    ink = (255 - min(red.value, green.value, blue.value)) * alpha.value / 255**2
    if ink < 0.02 or not (filled or stroked):
        return
    for outline in _outlines(path, outer):
        yield from segments_along(outline, stroked=bool(stroked), faint=ink < 0.25)


def _outlines(path: Any, outer: pdfium.PdfMatrix) -> list[list[Point]]:
    """Returns the path's runs of straight lines, in the page's coordinates."""
    count = raw.FPDFPath_CountSegments(path)
    if count > _MAX_POINTS:
        return []
    matrix, x, y = _matrix(path, outer), c_float(), c_float()
    outlines: list[list[Point]] = []
    curves = 0
    for index in range(count):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        kind = raw.FPDFPathSegment_GetType(segment)
        curves += kind == raw.FPDF_SEGMENT_BEZIERTO
        if curves > 12:
            return []  # More than four rounded corners make a letter or a logo.
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        if kind == raw.FPDF_SEGMENT_MOVETO or not outlines:
            outlines.append([])
        outlines[-1].append(matrix.on_point(x.value, y.value))
        if raw.FPDFPathSegment_GetClose(segment):
            outlines[-1].append(outlines[-1][0])
    return outlines


def _struck_out(annotation: Any) -> Iterator[LineSegment]:
    """Yields a line through the middle of each stretch that the annotation covers."""
    quad, box = raw.FS_QUADPOINTSF(), raw.FS_RECTF()
    count = raw.FPDFAnnot_CountAttachmentPoints(annotation)
    for index in range(count):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        yield LineSegment(min(xs), sum(ys) / 4, max(xs), sum(ys) / 4)
    if not count and raw.FPDFAnnot_GetRect(annotation, box):
        middle = (box.top + box.bottom) / 2
        yield LineSegment(box.left, middle, box.right, middle)
