"""What the workbench's page can ask about the grammar in its editor."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import cached_property, lru_cache

from angie.errors import AngieError, UsageError
from angie.files import PathLike
from angie.formats.parse_svg import parse_svg
from angie.formats.parse_text import parse_brackets
from angie.jobs.development.check import Checked, check_grammar
from angie.jobs.development.coverage import coverage
from angie.jobs.development.diff import diff
from angie.jobs.development.trial import Corpus, Trial
from angie.jobs.parse import Parser
from angie.model import Model, ModelLike
from angie.results import Parse
from angie.sublexical.lexicon import Lexicon
from angie.workbench.documents import Documents
from angie.workbench.model_views import Answer, ModelViews

MAX_WATCHED = 50
LISTED = 200  # of each kind of change in a diff
FIRST_WATCHED = ("interested", "campers", "georgetown", "singing")

Texts = Mapping[str, str]  # of the grammar's files, by name


class Session:
    def __init__(
        self,
        grammar: PathLike | None = None,
        model: ModelLike = None,
        dictionary: PathLike | None = None,
        acoustics: str | None = None,
    ) -> None:
        self.model, self.model_views = model, ModelViews(model, acoustics)
        self._lexicon = Lexicon(Model.open(model))
        self._dictionary = Corpus.of_dictionary(dictionary) if dictionary else None
        source = grammar or Model.open(model).grammar_folder
        self.documents = Documents(source, writable=grammar is not None)
        self._checked = lru_cache(3)(self._check)
        self._parser = lru_cache(3)(self._new_parser)

    def open(self) -> Answer:
        self._checked.cache_clear()  # an included file that the page does not show may have changed
        own = [word for word in FIRST_WATCHED if word in self._lexicon and not self._dictionary]
        watched = own or [
            item.name for item in self.corpus.items[:: len(self.corpus.items) // 4 + 1]
        ]
        return {
            "grammar": str(self.documents.source.absolute()),
            "files": self.documents.open(),
            "corpus": self._dictionary.name if self._dictionary else "the model's lexicon",
            "watched": watched,
        }

    def check(self, texts: Texts, watched: Sequence[str]) -> Answer:
        """The grammar's problems and, if it compiles, the parses of the watched words."""
        if len(watched) > MAX_WATCHED:
            raise UsageError(f"at most {MAX_WATCHED} words can be watched")
        checked, saved = self._compiled(texts), self._compiled(self.documents.saved()).trial
        problems = [self._placed(problem.to_json()) for problem in checked.problems]
        parses = checked.trial and [self._watch(checked.trial, saved, text) for text in watched]
        return {"problems": problems, "parses": parses}

    def coverage(self, texts: Texts) -> Answer:
        report = asdict(coverage(self._trial(texts, "The grammar"), self.corpus))
        return report | {"rules": list(map(self._placed, report["rules"]))}

    def diff(self, texts: Texts) -> Answer:
        saved = self._trial(self.documents.saved(), "The saved grammar")
        full = diff(saved, self._trial(texts, "The grammar"), self.corpus)
        lists = {name: getattr(full, name) for name in ("gained", "lost", "reparsed")}
        report = asdict(replace(full, **{name: own[:LISTED] for name, own in lists.items()}))
        return report | {"counts": {name: len(own) for name, own in lists.items()}}

    @cached_property
    def corpus(self) -> Corpus:
        return self._dictionary or Corpus.of_lexicon(self.model)

    @cached_property
    def _listed(self) -> dict[str, str]:
        items = reversed(self._dictionary.items) if self._dictionary else ()
        return {item.name.lower(): " ".join(item.symbols) for item in items}

    def _compiled(self, texts: Texts) -> Checked:
        return self._checked(frozenset(self.documents.edits(texts).items()))

    def _check(self, edits: frozenset[tuple[str, str]]) -> Checked:
        checked = check_grammar(self.documents.source, self.model, edits=dict(edits))
        if checked.trial and checked.trial.trained:
            checked.trial.language.lexicon = self._lexicon  # read once for all edits
        return checked

    def _trial(self, texts: Texts, title: str) -> Trial:
        checked = self._compiled(texts)
        if checked.trial is None:
            raise UsageError(f"{title} does not compile: {checked.problems[0].message}")
        return checked.trial

    def _new_parser(self, trial: Trial) -> Parser:
        parser = Parser(trial.language.model, grammar=trial.grammar)
        parser.language = trial.language
        return parser

    def _watch(self, trial: Trial, saved: Trial | None, text: str) -> Answer:
        now, before = self._parse(trial, text), self._parse(saved, text) if saved else None
        answer = {"input": text, "changed": bool(saved) and _outcome(now) != _outcome(before)}
        if isinstance(now, AngieError):
            return answer | {"error": str(now)}
        if answer["changed"]:  # the lexicon divides the letters among the old units
            for unit in (unit for word in now.words for unit in word.tree.children):
                unit.text = None
        return answer | {
            "svg": parse_svg([word.tree for word in now.words]),
            "syllables": " | ".join(" . ".join(word.syllables) for word in now.words),
            "score": now.score,
        }

    def _parse(self, trial: Trial, text: str) -> Parse | AngieError:
        """`text` is a word of the lexicon or the dictionary, else phones, else a word to guess."""
        parser, word = self._parser(trial), text.lower()
        try:
            if word not in trial.language.lexicon:
                if word in self._listed:
                    parse = parser.parse_phones(self._listed[word], strict=True)
                    parse.words[0].tree.text = text
                    return parse
                symbols = set(text.split()) - {"|", "#"}
                alphabets = (trial.parser(phones).alphabet.numbers for phones in (False, True))
                if not trial.trained or any(known.keys() >= symbols for known in alphabets):
                    return parser.parse_phones(text, strict=True, lexicon=False)
            return parser.parse(text, strict=True)
        except AngieError as error:
            return error

    def _placed(self, record: Answer) -> Answer:
        return record | {"file": self.documents.name_of(record["file"])}


def _outcome(result: Parse | AngieError | None) -> str | None:
    return parse_brackets([w.tree for w in result.words]) if isinstance(result, Parse) else None
