"""Puts a page's lines in reading order, column by column."""

from ingestion.reading.pdf.lines import Line, merged, rows_of

_MIN_ROWS = 4
_MIN_EMS = 10
_MAX_COLUMNS = 4


def columns_of(lines: list[Line], most: int = _MAX_COLUMNS) -> list[list[Line]]:
    """A heading that spans the columns is a column of its own, between those above and below."""
    rows = rows_of(lines)
    gutter = _gutter(rows) if most > 1 else None
    if gutter is None:
        return [[merged(row) for row in rows]] if rows else []
    columns: list[list[Line]] = []
    for band in _bands(rows, gutter):
        inside = [line for row in band for line in row]
        if _side_by_side(band, gutter):
            columns += columns_of([x for x in inside if x.left < gutter], most - 1)
            columns += columns_of([x for x in inside if x.left >= gutter], most - 1)
        else:
            columns.append([merged(row) for row in band])
    return columns


def _gutter(rows: list[list[Line]]) -> float | None:
    """Just left of the leftmost place where a second column of prose starts."""
    starts: dict[int, int] = {}
    margin = min((row[0].left for row in rows), default=0)
    for line in (line for row in rows for line in row):
        if line.left - margin > _MIN_EMS * line.size:
            starts[round(line.left)] = starts.get(round(line.left), 0) + 1
    for start in sorted(starts):
        if sum(starts.get(start + offset, 0) for offset in range(4)) >= _MIN_ROWS:
            gutter = start - 2.0
            if any(_side_by_side(band, gutter) for band in _bands(rows, gutter)):
                return gutter
    return None


def _bands(rows: list[list[Line]], gutter: float) -> list[list[list[Line]]]:
    """Runs of rows that all cross the gutter, or all leave it clear."""
    bands: list[list[list[Line]]] = []
    crossing = None
    for row in rows:
        crosses = any(line.left < gutter < line.right for line in row)
        if crosses != crossing:
            bands.append([])
        bands[-1].append(row)
        crossing = crosses
    return bands


def _side_by_side(band: list[list[Line]], gutter: float) -> bool:
    """Whether prose runs down both sides. A table's cells are short or of unequal widths."""
    lines = [line for row in band for line in row]
    left = [line for line in lines if line.right <= gutter]
    right = [line for line in lines if line.left >= gutter]
    if not left or not right or len(left) + len(right) < len(lines):
        return False
    width = max(line.right for line in left) - min(line.left for line in left)
    if gutter - min(line.left for line in left) > 1.35 * width:
        return False

    def prose(side: list[Line]) -> list[Line]:
        return [x for x in side if 0.7 * width < x.width < 1.2 * width > _MIN_EMS * x.size]

    full = len(prose(left))
    return full >= max(_MIN_ROWS, len(rows_of(left)) / 3) and len(prose(right)) >= 2
