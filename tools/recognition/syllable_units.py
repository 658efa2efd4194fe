"""Recognition with syllables as the units, and words read off them afterwards."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from angie import Recognizer
from angie.jobs.recognition.task import Wanted
from angie.jobs.words.pronounced_model import PronouncedModel
from angie.sentence.word_model import WordModel, follow, is_spoken
from angie.sublexical.prefix_tree import Entries
from angie.training.word_model import train_word_model
from tools.recognition.sets import Corpus

STRAY_SYLLABLE = -20.0  # the score of one that fits no word


def texts_by_syllables(
    recognizer: Recognizer, sentences: Sequence[Sequence[str]], bigram: WordModel, corpus: Corpus
) -> dict[str, str]:
    """A syllable bigram of `sentences` is searched; `bigram` then chooses among the words."""
    words, trees = list(filter(is_spoken, bigram.words)), recognizer.language.trees
    sounds, spellings = {}, {}
    for word, term in zip(words, recognizer.task.vocabulary.look_up(words), strict=True):
        for said in term.pronunciations:
            syllables = []
            for columns in (analysis.columns for analysis in said.analyses):
                for start, stop in trees.syllable_spans(columns):
                    syllables.append("-".join(trees.spell(columns[start:stop])).lower())
                    sounds.setdefault(syllables[-1], set()).add(trees.phonemes(columns[start:stop]))
            spellings.setdefault(word, []).append(tuple(syllables))
    # Each pronunciation of a word takes its turn in the training text.
    text = [
        list(
            chain.from_iterable(spellings[word][number % len(spellings[word])] for word in sentence)
        )
        for number, sentence in enumerate(sentences)
    ]
    model = train_word_model(text, order=2)
    rows = [
        (sound, token)
        for token, unit in enumerate(model.words)
        for sound in sorted(sounds.get(unit, ()))
    ]
    ngram = PronouncedModel(model, Entries.of(*zip(*rows, strict=True)))
    task = replace(recognizer.task, ngram=ngram, parser=None, classes={})
    return {
        key: _words_of(tuple(task.recognize(graph, Wanted()).text.split()), spellings, bigram)
        for key, graph in corpus.graphs(recognizer.front_end).items()
    }


def _words_of(syllables: tuple[str, ...], spellings: dict, bigram: WordModel) -> str:
    best = [{} for _ in range(len(syllables) + 1)]  # by position and state: a score and its words
    best[0][bigram.automaton.start] = (0.0, ())

    def offer(position: int, state: int, path: tuple) -> None:
        best[position][state] = max(path, best[position].get(state, path))

    for start in range(len(syllables)):
        fitting = [
            (w, len(s))
            for w, own in spellings.items()
            for s in own
            if syllables[start : start + len(s)] == s
        ]
        for state, (score, words) in best[start].items():
            offer(start + 1, state, (score + STRAY_SYLLABLE, words))
            for word, length in fitting:
                target, step = follow(bigram.automaton, state, bigram.tokens[word])
                offer(start + length, target, (score + step, (*words, word)))
    return " ".join(max(best[-1].values())[1])
