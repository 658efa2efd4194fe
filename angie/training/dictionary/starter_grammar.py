"""A whole first grammar for `angie grammar init`: the draft, and the letter rules that EM finds."""

from collections.abc import Sequence

from angie.formats.dictionary import Entry
from angie.grammar.loading import load_grammar
from angie.sublexical.letters.rules import LetterRules
from angie.training.dictionary.draft import draft_grammar
from angie.training.letters.rules import missing_rules_text


def starter_grammar(entries: Sequence[Entry]) -> str:
    text = draft_grammar(entries)
    rules, _ = LetterRules.learn([(entry.word.lower(), entry.phonemes) for entry in entries])
    return f"{text}\n// {' letters':->94}\n\n{missing_rules_text(load_grammar(text), rules)}"
