"""The morphs, syllables and letters of any pronounced word, be it in the lexicon or new."""

from collections.abc import Sequence
from functools import cached_property

from angie.jobs.words.analysis import Analyser, Analysis
from angie.jobs.words.typed_phonemes import Phonemes
from angie.sublexical.language import Language
from angie.sublexical.letters.rules import LetterRules
from angie.sublexical.morph_features import DictionaryEvidence
from angie.sublexical.morphs import FILE as MORPHS_FILE
from angie.sublexical.morphs import Morph, MorphSegmenter

Pronounced = tuple[str, Phonemes]  # the spelling may be empty


class WordStructure:
    def __init__(self, language: Language, *, morphs: bool = True) -> None:
        """Without `morphs`, a new word is parsed as one root, which is far quicker."""
        self.language, self._cuts_morphs = language, morphs

    @cached_property
    def analyser(self) -> Analyser:
        return Analyser(self.language)

    @cached_property
    def letter_rules(self) -> LetterRules:
        return LetterRules.load(self.language.model)

    @cached_property
    def _segmenter(self) -> MorphSegmenter | None:
        model = self.language.model
        return MorphSegmenter.load(model) if model.has(MORPHS_FILE) else None

    @cached_property
    def _evidence(self) -> DictionaryEvidence:
        return DictionaryEvidence.of_lexicon(self.language.lexicon)

    def analyses(self, words: Sequence[Pronounced]) -> dict[Pronounced, Analysis]:
        """The lexicon's own parse where it has that pronunciation, and else a new one."""
        wanted = dict.fromkeys(words)
        entries = [
            entry
            for word in dict.fromkeys(word for word, _ in wanted)
            for entry in self.language.lexicon.entries(word)
            if entry[:2] in wanted
        ]
        stored = self.analyser.of_entries(entries)
        found = {entry[:2]: analysis for entry, analysis in zip(entries, stored, strict=True)}
        if new := [word for word in wanted if word not in found]:
            spelled = [(word.lower(), phonemes) for word, phonemes in new]
            cuts = self._morphs([word for word, _ in spelled])
            outlines = [
                self.analyser.outline(phonemes, letters, cuts.get(word, ()))
                for (word, phonemes), letters in zip(
                    spelled, self.letter_rules.align(spelled), strict=True
                )
            ]
            found |= zip(new, (own[0] for own in self.analyser.parse(outlines)), strict=True)
        return found

    def _morphs(self, words: Sequence[str]) -> dict[str, Sequence[Morph]]:
        words = list(dict.fromkeys(filter(None, words)))
        if not (words and self._cuts_morphs and self._segmenter):
            return {}
        return dict(zip(words, self._segmenter.segment(words, self._evidence), strict=True))
