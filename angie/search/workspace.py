"""The memory that a search works in. Fresh memory is slow to touch, so the next one reuses it."""

from collections import deque

import numpy as np

from angie.search.layout import CURSOR, LINK, NODE, Menu, Workspace
from angie.sublexical.variant_table import VariantTable

FIRST_NODES = 1 << 16
MOST_SPARE_NODES = 1 << 20  # in a workspace that is kept: 76 MB

# Never more than there have been searches at once.
spares: deque[tuple[np.ndarray, np.ndarray, np.ndarray]] = deque()


def new_workspace(table: VariantTable, label_count: int) -> Workspace:
    try:
        nodes, links, places = spares.pop()
    except IndexError:
        nodes, links = np.empty(FIRST_NODES, NODE), np.empty(2 * FIRST_NODES, LINK)
        places = np.empty(FIRST_NODES, np.int32)
    variants, symbols = len(table.first_terminal), table.closing.shape[1]
    silent, spoken = (
        Menu(np.empty(variants), np.empty(symbols), np.empty(symbols + 1, np.int64))
        for _ in range(2)
    )
    return Workspace(
        cursor=np.zeros(1, CURSOR),
        nodes=nodes,
        links=links,
        places=places,
        merges=np.zeros(1 << 12, np.int64),
        visits=np.zeros(label_count, np.int64),
        histogram=np.empty(128, np.int64),
        silent=silent,
        spoken=spoken,
    )


def release(work: Workspace) -> None:
    """Nothing may look at its nodes or links afterwards."""
    if len(work.nodes) <= MOST_SPARE_NODES:
        spares.append((work.nodes, work.links, work.places))


def doubled(work: Workspace) -> Workspace:
    def grown(array: np.ndarray, used: int) -> np.ndarray:
        larger = np.empty(2 * len(array), array.dtype)
        larger[:used].view(np.uint8)[:] = array[:used].view(np.uint8)
        return larger

    cursor = work.cursor[0]
    return work._replace(
        nodes=grown(work.nodes, cursor["nodes"]),
        links=grown(work.links, cursor["links"]),
        places=grown(work.places, 0),
    )


def copied(records: np.ndarray) -> np.ndarray:
    """numpy copies bytes far faster than it copies records."""
    return records.view(np.uint8).copy().view(records.dtype)
