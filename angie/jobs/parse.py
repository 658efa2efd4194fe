"""Parses words, dictionary phonemes and surface phones into trees."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice

from angie.errors import InputError, UsageError
from angie.grammar.rules import GrammarLike
from angie.jobs.parsing.phone_strings import PhoneStrings
from angie.jobs.words.analysis import Analysis
from angie.jobs.words.typed_phonemes import UserWords
from angie.jobs.words.vocabulary import Term, Vocabulary
from angie.model import ModelLike
from angie.results import Parse, or_raise
from angie.sublexical.language import Language

MAX_NBEST = 1000
BATCH = 2000  # inputs parsed together


class Parser:
    """`grammar` stands in for the model's own; `words` is a lexicon that overrides the model's."""

    def __init__(
        self,
        model: ModelLike = None,
        *,
        grammar: GrammarLike | None = None,
        words: UserWords = None,
    ) -> None:
        self.language, self._words = Language(model, grammar), words

    def parse(self, text: str, *, nbest: int = 1, strict: bool = False) -> Parse:
        """A word or a phrase, as typed. Other pronunciations are among its `alternatives`."""
        return or_raise(next(self.parse_all([text], nbest=nbest, strict=strict)))

    def parse_phones(
        self, phones: str, *, nbest: int = 1, strict: bool = False, lexicon: bool | None = None
    ) -> Parse:
        """Dictionary phonemes (`K AE1 T`) or surface phones (`kcl k ae q`); `|` is a word break.

        `lexicon` says whether to look for known words. By default, only in surface phones.
        """
        parses = self.parse_all([phones], phones=True, nbest=nbest, strict=strict, lexicon=lexicon)
        return or_raise(next(parses))

    def parse_all(
        self,
        inputs: Iterable[str],
        *,
        phones: bool = False,
        nbest: int = 1,
        strict: bool = False,
        lexicon: bool | None = None,
    ) -> Iterator[Parse | InputError]:
        """For each input in order, its parse or why it has none. Far faster than one by one."""
        if not 1 <= nbest <= MAX_NBEST:
            raise UsageError(f"nbest must be from 1 to {MAX_NBEST}")
        waiting = iter(inputs)
        while batch := list(islice(waiting, max(1, BATCH // nbest))):
            if phones:
                found = self._phone_strings.parse(batch, nbest, strict=strict, lexicon=lexicon)
            else:
                found = self._parse_words(batch, nbest, strict)
            for parses in found:
                if not isinstance(parses, InputError):
                    parses[0].alternatives = parses[1:nbest]
                yield parses if isinstance(parses, InputError) else parses[0]

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self.language, self._words)

    @cached_property
    def _phone_strings(self) -> PhoneStrings:
        return PhoneStrings(self.language)

    def _parse_words(
        self, texts: list[str], nbest: int, strict: bool
    ) -> Iterator[list[Parse] | InputError]:
        terms = self._vocabulary.look_up(texts)
        self._vocabulary.report_guesses(term for term in terms if isinstance(term, Term))
        for term in terms:
            if isinstance(term, InputError):
                yield term
            elif not term.pronunciations:
                yield InputError("there is no word here")
            elif strict and (fault := self._first_fault(term)):
                yield fault
            else:
                yield [self._word_parse(term, *way) for way in self._ways(term, nbest)]

    def _first_fault(self, term: Term) -> InputError | None:
        said = term.pronunciations[0]
        if not any(analysis.repairs for analysis in said.analyses):
            return None
        typed = " | ".join(" ".join(each.phonemes) for each in said.analyses)
        fault = next(self._phone_strings.parse([typed], 1, strict=True, lexicon=False))
        return fault if isinstance(fault, InputError) else None

    def _ways(self, term: Term, nbest: int) -> list[tuple[Sequence[str], Sequence[Analysis]]]:
        """Each pronunciation's best parse, and then a lone word's other parses, best first."""
        ways: list[tuple[Sequence[str], Sequence[Analysis]]] = []
        others: list[tuple[Sequence[str], Sequence[Analysis]]] = []
        for said in term.pronunciations[:nbest]:
            ways.append((said.words, said.analyses))
            if nbest > len(term.pronunciations) and len(said.analyses) == 1:
                rivals = self._vocabulary.analyser.rivals(said.analyses[0], nbest)
                others += [(said.words, [rival]) for rival in rivals]
        return ways + sorted(others, key=lambda way: -way[1][0].score)

    def _word_parse(self, term: Term, words: Sequence[str], analyses: Sequence[Analysis]) -> Parse:
        parses = [self._vocabulary.analyser.word_parse(analysis) for analysis in analyses]
        for word, parse in zip(words, parses, strict=True):
            parse.word, parse.guessed = word, word in term.guessed
        repairs = [repair for analysis in analyses for repair in analysis.repairs]
        return Parse(term.text, sum(analysis.score for analysis in analyses), repairs, parses)
