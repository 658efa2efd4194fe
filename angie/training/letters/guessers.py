"""Trains one guesser from words given as rows of graphones."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any
from zlib import crc32

import numpy as np

from angie.jobs.guessing.guesser import FORMAT_VERSION, ColumnScorer, Guesser
from angie.ngram import estimate
from angie.rows import Rows
from angie.sublexical.letters.graphones import Graphone, Graphones
from angie.sublexical.letters.known_morphs import KnownMorphs
from angie.training.letters.weights import tune

Word = Sequence[Graphone]
Arrays = dict[str, np.ndarray]

_ORDER = 8
_MAX_NGRAMS = 1_600_000
_DISCOUNT_SCALE = 1.12  # new words differ from known ones more than counts of counts suggest
_HELD_OUT_WORDS = 3000
_HELD_OUT_SHARE = 0.12  # at most
_RETRAIN_SHARE = 0.08  # if more than this was held out, the network is trained again on all


def train_guesser(
    words: Sequence[Word],
    *,
    columns: Callable[[Sequence[str]], ColumnScorer] | None,
    effort: float,
    advance: Callable[[float], None],
) -> tuple[Arrays, dict[str, Any]]:
    """The arrays and the header of a guesser's file. `effort` scales the network's training."""
    graphones = Graphones.collect(words)
    kept, held_out = hold_out(words)
    rows, all_rows = graphones.encode(kept), graphones.encode(words)
    passes = 2 if len(held_out) > _RETRAIN_SHARE * len(words) else 1
    network = _network(rows, graphones, effort, lambda share: advance(share / passes))
    trial = Guesser.from_arrays(counted_parts(rows, graphones) | network, graphones)
    trial.columns = columns(graphones.output_symbols) if columns else None
    tune(trial, *questions(held_out, graphones))
    if passes == 2:
        network = _network(all_rows, graphones, effort, lambda share: advance(share / passes))
    header = {"version": FORMAT_VERSION, "weights": trial.weights, "pairs": graphones.pairs}
    return counted_parts(all_rows, graphones) | network, header


def hold_out(words: Sequence[Word]) -> tuple[list[Word], list[Word]]:
    """The words to train on, and those to tune on. All the entries of one input go together."""
    share = min(_HELD_OUT_SHARE, _HELD_OUT_WORDS / len(words))
    parts: tuple[list[Word], list[Word]] = ([], [])
    for word in words:
        parts[crc32(" ".join([symbol for symbol, _ in word]).encode()) < share * 2**32].append(word)
    return parts if parts[0] else (list(words), [])


def counted_parts(rows: Rows, graphones: Graphones) -> Arrays:
    """The n-gram and the known morphs."""
    ngram = estimate(
        rows.backwards().tolist(),
        _ORDER,
        len(graphones),
        limit=_MAX_NGRAMS,
        discount_scale=_DISCOUNT_SCALE,
    )
    morphs = KnownMorphs.collect(rows, graphones)
    return ngram.pack("ngram/") | {f"morphs/{name}": array for name, array in morphs.items()}


def questions(
    words: Sequence[Word], graphones: Graphones
) -> tuple[Rows, list[set[tuple[str, ...]]]]:
    """The distinct inputs, and the right outputs for each."""
    answers: dict[tuple[str, ...], set[tuple[str, ...]]] = {}
    for word in words:
        answer = tuple(symbol for _, output in word for symbol in output)
        answers.setdefault(tuple(symbol for symbol, _ in word), set()).add(answer)
    return graphones.encode_inputs(list(answers)), list(answers.values())


def _network(
    rows: Rows, graphones: Graphones, effort: float, advance: Callable[[float], None]
) -> Arrays:
    if not effort:
        return {}
    from angie.training.letters.network import Recipe, train_network

    recipe = Recipe.for_size(len(rows.lengths))
    recipe = replace(recipe, epochs=max(1, round(effort * recipe.epochs)))
    arrays = train_network(rows, graphones, recipe, advance)
    return {f"network/{name}": array for name, array in arrays.items()}
