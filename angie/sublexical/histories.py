"""Models of phone strings with a longer memory than one column.

The *column n-gram* is a Kneser-Ney n-gram over columns, across word edges too, whose last resort is
the grammar's own P(column | left column) in place of a unigram. So it allows just what the grammar
allows, and still sums to 1. The flat *phone n-grams* are what the columns are compared with.

Both take speech as one unending stream, in which an utterance begins after a word edge or a pause.
"""

import logging
from zlib import crc32

import numpy as np

from angie.automaton import EDGE, NONE, Automaton, build_automaton
from angie.cache import Key, cached
from angie.errors import ModelError
from angie.grammar.compiler import BETWEEN_WORDS
from angie.model import Model, damaged
from angie.ngram import Ngram
from angie.ngram.trie import ROOT
from angie.sublexical.columns import Columns
from angie.sublexical.language import Language

COLUMN_FILE, PHONE_FILE = "column-ngram.safetensors", "phone-ngrams.safetensors"
VERSION = 1
PHONE_ORDERS = {"bigram": 2, "trigram": 3}
EDGE_TOKEN = 1  # column number n is token n + 2, so that NONE, the label of a word edge, is this

log = logging.getLogger("angie")


def fingerprint(columns: Columns) -> int:
    """Column numbers mean something only in the automaton that they came from."""
    arcs = columns.network.arcs
    return crc32(np.column_stack([arcs["symbol"], arcs["label"]]).tobytes())


def column_network(language: Language) -> Automaton:
    """The longest-sighted columns that the model has. Labels are column numbers."""
    model, columns = language.model, language.spoken_columns
    if not model.has(COLUMN_FILE):
        return columns.network

    def build() -> Automaton | None:
        arrays, header = model.read_arrays(COLUMN_FILE)
        if header.get("columns") != fingerprint(columns):
            return None
        ngram = _unpacked(model, COLUMN_FILE, arrays, header, "", token_count(columns))
        return with_histories(columns, ngram)

    key: Key = [model.folder / COLUMN_FILE, columns.labels, *columns.network[:2]]
    if (network := cached(key, build, Automaton)) is None:
        log.warning("The grammar has changed since `angie train phones`; histories are not used.")
    return network or columns.network


def token_count(columns: Columns) -> int:
    return columns.labels.size + EDGE_TOKEN + 1


def with_histories(columns: Columns, ngram: Ngram) -> Automaton:
    """The n-gram's states, and after them the column automaton's, to which they fall back."""
    base, depth = columns.network, columns.labels.shape[1]
    # The state of the column automaton that each token leads to; token 0 is never used.
    reached = np.append([BETWEEN_WORDS] * 2, np.arange(columns.labels.size) // depth)
    upper = ngram.to_automaton()
    offset, tokens = len(upper.states), upper.arcs["label"]
    targets = np.where(upper.arcs["target"] == ROOT, offset + reached[tokens], upper.arcs["target"])
    unigram = upper.sources == ROOT
    entry = np.zeros(len(reached), np.int64)  # the state after a token alone
    entry[tokens[unigram]] = targets[unigram]
    last = np.full(offset, BETWEEN_WORDS)  # the column automaton's state at each history
    known = targets < offset
    last[targets[known]] = reached[tokens[known]]

    # A one-column history leaves to the columns just what its own arcs do not take.
    shortest = upper.states["fallback"] == ROOT
    sources, own = upper.sources, shortest[upper.sources]
    covered = _probabilities(base, last[sources[own]], tokens[own] - EDGE_TOKEN - 1)
    spare, uncovered = (
        np.maximum(1 - np.bincount(sources[own], mass, offset), 1e-7)
        for mass in (np.exp(upper.arcs["score"][own]), covered)
    )
    fallback = np.where(shortest, offset + last, upper.states["fallback"])
    fallback_score = np.where(shortest, np.log(spare / uncovered), _endless_backoff(upper))

    kept = ~unigram
    labels = np.concatenate([tokens[kept] - EDGE_TOKEN - 1, base.arcs["label"]])
    return build_automaton(
        np.concatenate([sources[kept], offset + base.sources]),
        np.where(labels == NONE, EDGE, columns.labels[labels // depth, -1]),
        np.concatenate([targets[kept], entry[base.arcs["label"] + EDGE_TOKEN + 1]]),
        np.concatenate([upper.arcs["score"][kept], base.arcs["score"]]),
        labels,
        final=np.append(np.where(last == BETWEEN_WORDS, 0, -np.inf), base.states["final"]),
        start=entry[EDGE_TOKEN],
        fallback=np.append(fallback, base.states["fallback"]),
        fallback_score=np.append(fallback_score, base.states["fallback_score"]),
    )


def phone_ngram(model: Model, name: str) -> tuple[Ngram, list[str]]:
    """The `bigram` or `trigram`, and its phones: token n is `phones[n - 1]`."""
    if not model.has(PHONE_FILE):
        raise ModelError(
            "this model has no phone n-grams; run `angie train phones`", model.place("")
        )
    arrays, header = model.read_arrays(PHONE_FILE)
    phones = list(map(str, header.get("phones", [])))
    return _unpacked(model, PHONE_FILE, arrays, header, f"{name}.", len(phones) + 1), phones


def _unpacked(
    model: Model, name: str, arrays: dict[str, np.ndarray], header: dict, prefix: str, size: int
) -> Ngram:
    try:
        ngram = Ngram.unpack(arrays, prefix)
        if header.get("version") != VERSION or ngram.token.max() != size - 1:
            raise ValueError(f"it is no n-gram of version {VERSION} over {size} tokens")
    except ValueError as error:
        raise damaged(model.folder / name, str(error)) from None
    return ngram


def _endless_backoff(upper: Automaton) -> np.ndarray:
    """The few histories that saw the training stream end give that mass to their back-off."""
    backoff, ending = upper.states["fallback_score"].copy(), upper.states["final"]
    lower_ending = ending[upper.states["fallback"]]
    for state in np.flatnonzero(ending > backoff + lower_ending + 1e-3).tolist():
        spare = max(1 - np.exp(upper.arcs_of(state)["score"]).sum(), np.exp(ending[state]))
        uncovered = (spare - np.exp(ending[state])) / np.exp(backoff[state])
        backoff[state] = np.log(spare / (uncovered + np.exp(lower_ending[state])))
    return backoff


def _probabilities(network: Automaton, states: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Of the arc with each label from each state; 0 where there is none."""
    keys = network.sources.astype(np.int64) << 32 | network.arcs["label"] + 1
    wanted, order = states.astype(np.int64) << 32 | labels + 1, np.argsort(keys)
    found = order[np.searchsorted(keys, wanted, sorter=order).clip(max=len(keys) - 1)]
    return np.exp(network.arcs["score"][found]) * (keys[found] == wanted)
