"""Parse trees as SVG: a row of boxes for each layer, sized by their text or by their times."""

from collections.abc import Callable, Sequence
from html import escape

from rich.cells import cell_len

from angie.formats.parse_grid import Cell, column_edges, lay_out
from angie.results import Node

# All sizes are in pixels.
ROW_HEIGHT = 26
FONT_SIZE = 13
SMALLEST_FONT = 7
LETTER_WIDTH = 0.61  # of the font size, in a monospaced font
PADDING = 12
MARGIN = 80  # holds the layers' names
_FILLS = ("#dbe7f6", "#fbe9cf", "#e3f0dc", "#efe4f3", "#f1f2f4")
_FONT = 'font-family="ui-monospace, Menlo, Consolas, DejaVu Sans Mono, monospace"'


def parse_svg(words: Sequence[Node]) -> str:
    """A whole picture, with columns as wide as their labels need."""
    grid = lay_out(words)
    needs = [[_text_width(cell.text) + PADDING for cell in row] for row in grid.rows]
    margin = max(map(_text_width, grid.layers), default=0) + PADDING
    edges = [margin + edge for edge in column_edges(grid, needs)]
    rows = _draw(grid.layers, grid.rows, lambda cell: (edges[cell.first], edges[cell.stop]), margin)
    return svg_document(rows, edges[-1] + 1, ROW_HEIGHT * len(grid.rows) + 1)


def timed_rows(words: Sequence[Node], x_of: Callable[[float], float]) -> tuple[str, int]:
    """SVG elements for trees on a time axis, and their height. They start at y = 0.

    `x_of` maps seconds to pixels; the layers' names end at x = MARGIN. Each box has its times
    as `data-start` and `data-end`. Nodes that take no time are left out.
    """

    def span(cell: Cell) -> tuple[float, float]:
        if cell.node is None or cell.node.start is None or cell.node.end is None:
            return 0, 0
        return x_of(cell.node.start), x_of(cell.node.end)

    grid = lay_out(words)
    return _draw(grid.layers, grid.rows, span, MARGIN), ROW_HEIGHT * len(grid.rows)


def svg_document(elements: str, width: float, height: float) -> str:
    size = f'width="{width:.0f}" height="{height:.0f}" viewBox="0 0 {width:.0f} {height:.0f}"'
    paper = '<rect width="100%" height="100%" fill="#fff"/>'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{paper}{elements}</svg>'


def _draw(
    layers: Sequence[str],
    rows: Sequence[Sequence[Cell]],
    span: Callable[[Cell], tuple[float, float]],
    margin: float,
) -> str:
    parts = [f'<g {_FONT} font-size="{FONT_SIZE}" text-anchor="middle" fill="#1c2430">']
    for depth, (layer, row) in enumerate(zip(layers, rows, strict=True)):
        top = depth * ROW_HEIGHT + 0.5
        fill = _FILLS[depth % len(_FILLS)]
        parts.append(
            f'<text x="{margin - PADDING / 2:.1f}" y="{top + ROW_HEIGHT / 2}" dy=".35em" '
            f'text-anchor="end" fill="#5b6675">{escape(layer)}</text>'
        )
        for cell in row:
            left, right = span(cell)
            if right > left:
                parts.append(_box(cell, left, right - left, top, fill))
    return "".join(parts) + "</g>"


def _box(cell: Cell, left: float, width: float, top: float, fill: str) -> str:
    node, times, text = cell.node, "", ""
    if node and node.start is not None and node.end is not None:
        times = f' data-start="{node.start:.3f}" data-end="{node.end:.3f}"'
    for words in (cell.text, node.text if node and node.text and node.text.isprintable() else ""):
        size = min(FONT_SIZE, FONT_SIZE * (width - 2) / max(1, _text_width(words)))
        if words and size >= SMALLEST_FONT:
            text = (
                f'<text x="{left + width / 2:.1f}" y="{top + ROW_HEIGHT / 2}" dy=".35em" '
                f'font-size="{size:.1f}">{escape(words)}</text>'
            )
            break
    return (
        f'<g class="node"{times}><title>{escape(cell.text)}</title>'
        f'<rect x="{left:.1f}" y="{top}" width="{width:.1f}" height="{ROW_HEIGHT}" '
        f'fill="{fill}" stroke="#8792a2"/>{text}</g>'
    )


def _text_width(text: str) -> int:
    return round(cell_len(text) * FONT_SIZE * LETTER_WIDTH)
