"""Perplexity of the columns beside Kneser-Ney phone n-grams, all trained on the same strings.

python -m tools.alignment.perplexity atis
python -m tools.alignment.perplexity aligned TRAIN.jsonl TEST.jsonl    # from `angie align`

Every model predicts the same tokens: phones, and after each word an edge or a pause.
"""

import argparse
import math
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from angie.evaluation.perplexity import WORD_EDGE, Perplexity, StringScorer, aligned_string, pooled
from angie.formats.alignments import read_aligned_words
from angie.jobs.words.vocabulary import Vocabulary
from angie.ngram import estimate
from angie.sublexical.columns import ColumnCounts, weigh_columns
from angie.sublexical.histories import with_histories
from angie.sublexical.language import Language
from angie.sublexical.variant_compiler import compile_variants
from angie.sublexical.variant_table import VariantTable
from angie.sublexical.variants import Variants, events_in
from angie.training.histories import estimate_column_ngram
from tools.atis import spoken_sentences

ORDERS = (2, 3, 4, 6)


@dataclass
class Corpus:
    train: list[list[str]]
    test: list[list[str]]
    train_arcs: list[list[int]]  # of each training word, in the column automaton
    table: VariantTable | None  # surface variants counted on the training strings


def atis(language: Language) -> Corpus:
    train, test = spoken_sentences("train"), spoken_sentences("test")
    words = sorted({word for sentence in train + test for word in sentence})
    terms = Vocabulary(language).look_up(words)
    parses = {w: term.pronunciations[0].analyses for w, term in zip(words, terms, strict=True)}

    def string(sentence: list[str]) -> list[str]:
        spelled = (language.trees.spell(each.columns) for word in sentence for each in parses[word])
        return [token for phonemes in spelled for token in (*phonemes, WORD_EDGE)]

    arcs = [each.arcs for sentence in train for word in sentence for each in parses[word]]
    return Corpus(list(map(string, train)), list(map(string, test)), arcs, None)


def aligned(language: Language, train_path: Path, test_path: Path) -> Corpus:
    pause = language.phone_rules.pause
    train, test = (list(read_aligned_words(path)) for path in (train_path, test_path))
    arcs, events = [], Counter()
    for words in train:
        sentence = []
        edges = [token for token in aligned_string(words, pause) if token in (WORD_EDGE, pause)]
        for word, edge in zip(words, edges, strict=True):
            arcs.append(language.columns.follow(list(_columns(word, language.trees.depth))))
            for phoneme in word.in_layer(language.trees.layers[-1]):
                sentence.append((phoneme.label, tuple(phone.label for phone in phoneme.children)))
            sentence.append((language.phonemes[0], (pause,) * (edge == pause)))
        events.update(events_in(sentence, pause))
    table = compile_variants(Variants(language.grammar, "phone", events))
    strings = ([aligned_string(words, pause) for words in part] for part in (train, test))
    return Corpus(*strings, [each for each in arcs if each], table)


def _columns(node, depth, above=(), height=0):
    labels = (*above, node.label)
    if len(labels) == depth:
        yield labels, height
        return
    for place, child in enumerate(node.children):
        yield from _columns(child, depth, labels, len(labels) if place else height)


def flat_perplexity(corpus: Corpus, order: int) -> float:
    """Like the columns, it is trained on one stream, and starts each test string after an edge."""
    names = sorted({token for string in corpus.train + corpus.test for token in string})
    ids = {name: number for number, name in enumerate(names, 1)}
    ngram = estimate([[ids[t] for string in corpus.train for t in string]], order, len(ids) + 1)
    edge = np.array([ids[corpus.train[0][-1]]])
    histories = np.repeat(ngram.advance(np.zeros(1, np.int32), edge)[0], len(corpus.test))
    total = 0.0
    for place in range(max(map(len, corpus.test))):
        going = [number for number, string in enumerate(corpus.test) if place < len(string)]
        tokens = np.array([ids[corpus.test[number][place]] for number in going])
        histories[going], scores = ngram.advance(histories[going], tokens)
        total += float(scores.sum())
    return math.exp(-total / sum(map(len, corpus.test)))


def compare(language: Language, corpus: Corpus) -> None:
    counts = ColumnCounts.of(language.columns, np.concatenate(corpus.train_arcs))
    columns = weigh_columns(language.grammar, language.automaton, counts)
    words = [columns.network.arcs["label"][arcs[:-1]].tolist() for arcs in corpus.train_arcs]
    tokens = sum(map(len, corpus.test))
    print(f"{sum(map(len, corpus.train))} training tokens, {tokens} test tokens")
    print("| tokens of history | Kneser-Ney phone n-gram | columns |\n|---|---|---|")
    for order in ORDERS:
        network = columns.network
        if order > 2:
            network = with_histories(columns, estimate_column_ngram(columns, words, order, None))
        scorer = StringScorer(language, network, dictionary=not corpus.table, table=corpus.table)
        scores = scorer.scores(corpus.test)
        total = pooled([score for score in scores if isinstance(score, Perplexity)])
        if total.tokens != tokens:
            sys.exit(f"the columns parsed only {total.tokens} of the test tokens")
        print(
            f"| {order - 1} | {flat_perplexity(corpus, order):.2f} | {total.value:.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", choices=["atis", "aligned"])
    parser.add_argument("alignments", nargs="*", type=Path)
    arguments = parser.parse_args()
    english = Language()
    compare(
        english,
        {"atis": atis, "aligned": aligned}[arguments.corpus](english, *arguments.alignments),
    )
