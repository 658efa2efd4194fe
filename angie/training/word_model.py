"""Trains a word n-gram, with classes and multiwords."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from angie.errors import UsageError
from angie.formats.arpa import END, UNKNOWN
from angie.ngram import BOUNDARY, estimate
from angie.ngram.trie import flatten
from angie.sentence.word_model import JOINER, WordModel, class_token
from angie.text.folding import fold

MAX_ORDER = 10
UNKNOWN_TOKEN = 1
UNKNOWN_SHARE = 0.005  # of running text, when word counts decide the unigrams
RATIO_PRIOR = 3.0  # occurrences that a word needs before its own variety of contexts is trusted

Words = Sequence[str]


def train_word_model(
    sentences: Iterable[Words],
    *,
    order: int = 3,
    classes: Mapping[str, Iterable[Words]] | None = None,
    multiwords: Iterable[Words] = (),
    word_counts: Mapping[str, float] | None = None,
    limit: int | None = None,
    discount_scale: float = 1.0,
    network: bool = False,
    background: Iterable[Words] = (),
) -> WordModel:
    """A modified Kneser-Ney n-gram, pruned to about `limit` n-grams.

    A member of a class counts as the class. `word_counts`, from a larger text, add their words to
    the vocabulary and decide the unigrams. A `network` learns from `background` text too.
    """
    if not 1 <= order <= MAX_ORDER:
        raise UsageError(f"the order must be from 1 to {MAX_ORDER}")
    members = {
        class_token(name): list(map(tuple, group)) for name, group in (classes or {}).items()
    }
    phrases = {tuple(words): JOINER.join(words) for words in multiwords}
    phrases |= {words: name for name, group in reversed(members.items()) for words in group}
    said: Counter[tuple[str, ...]] = Counter()
    longest = max(map(len, phrases), default=0)
    joined = [_joined(words, phrases, longest, said) for words in sentences if words]
    if not joined:
        raise UsageError("the text has no words")
    counted: dict[str, float] = defaultdict(float)
    for word, count in (word_counts or {}).items():
        counted[fold(word)] += count
    seen = {token for tokens in joined for token in tokens}
    vocabulary = (seen | {*phrases.values(), *members, *counted}) - {END, UNKNOWN}
    words = [END, UNKNOWN, *sorted(vocabulary)]
    numbers = {word: number for number, word in enumerate(words)}
    coded = [[numbers[token] for token in tokens] for tokens in joined]
    rates = _rates(coded, np.array([counted[word] for word in words]))
    prior = _unigrams(coded, rates, order) if word_counts else None
    ngram = estimate(
        coded, order, len(words), limit=limit, discount_scale=discount_scale, unigram_prior=prior
    )
    shares = {
        name: _shares({words: said[words] for words in group}) for name, group in members.items()
    }
    if not network:
        return WordModel(words, ngram, shares)
    from angie.training.word_network import train_network  # needs the `train` extra

    others = (_joined(each, phrases, longest, Counter()) for each in background)
    more = [[numbers.get(token, UNKNOWN_TOKEN) for token in tokens] for tokens in others]
    return WordModel(words, ngram, shares, train_network(coded, more, words, rates / rates.sum()))


def perplexity(model: WordModel, sentences: Iterable[Words]) -> tuple[float, float]:
    """For each word and sentence end; and the share of the words that are unknown."""
    phrases = {tuple(word.split(JOINER)): word for word in model.words if JOINER in word}
    shares = {}
    for name, members in model.classes.items():
        for member, share in members.items():
            phrases[words := tuple(member.split(JOINER))], shares[words] = name, share
    said: Counter[tuple[str, ...]] = Counter()
    texts, longest = list(sentences), max(map(len, phrases), default=0)
    joined = (_joined(words, phrases, longest, said) for words in texts)
    coded = [[model.tokens.get(token, model.unknown) for token in tokens] for tokens in joined]
    total = model.ngram.score_sentences(coded).sum()
    total += sum(said[words] * np.log(share) for words, share in shares.items())
    count = max(1, sum(map(len, texts)))
    unknown = sum(tokens.count(model.unknown) for tokens in coded)
    return float(np.exp(-total / (count + len(texts)))), unknown / count


def _joined(
    words: Words, phrases: Mapping[tuple[str, ...], str], longest: int, said: Counter
) -> Words:
    """Puts each phrase's token in its place, the longest first, and counts it in `said`."""
    if not phrases:
        return words
    tokens, start = [], 0
    while start < len(words):
        spans = (tuple(words[start : start + length]) for length in range(longest, 0, -1))
        span = next((span for span in spans if span in phrases), (words[start],))
        tokens.append(phrases.get(span, words[start]))
        said[span] += 1
        start += len(span)
    return tokens


def _shares(counts: Mapping[tuple[str, ...], int]) -> dict[str, float]:
    """Half of a class goes by its members' counts and half evenly, as lists outgrow their text."""
    total = sum(counts.values())
    even = 1 / max(len(counts), 1)
    return {
        JOINER.join(words): (count / total + even) / 2 if total else even
        for words, count in counts.items()
    }


def _rates(coded: list[list[int]], counts: np.ndarray) -> np.ndarray:
    """How often each token is expected in a text of this size, by `counts` where they have it."""
    own = np.bincount(flatten(coded)[0], minlength=len(counts))
    own[BOUNDARY] = len(coded)
    rates = np.where(counts > 0, counts * own.sum() / max(counts.sum(), 1e-9), np.maximum(own, 0.5))
    rates[UNKNOWN_TOKEN] = max(rates[UNKNOWN_TOKEN], UNKNOWN_SHARE * rates.sum())
    return rates


def _unigrams(coded: list[list[int]], rates: np.ndarray, order: int) -> np.ndarray:
    """Kneser-Ney's unigrams count contexts, which a list of word counts does not give.

    So each word's rate comes from the list, and its contexts per occurrence from the text.
    """
    tokens, size = flatten(coded)[0].astype(np.int64), len(rates)
    pairs = (tokens[:-1] * size + tokens[1:])[(tokens[:-1] | tokens[1:]) > 0]
    own = np.bincount(pairs % size, minlength=size)
    contexts = np.bincount(np.unique(pairs) % size, minlength=size) if order > 1 else own
    return rates * (contexts + RATIO_PRIOR) / (own + RATIO_PRIOR)
