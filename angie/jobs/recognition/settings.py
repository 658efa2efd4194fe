"""The recogniser's tuned numbers. A model keeps a set for each front end."""

from dataclasses import asdict, dataclass

from angie.model import Model, damaged
from angie.sentence.parser_automaton import Penalties

FILE = "recognition.json"
LARGEST = 1000
RANGES = {  # of those that may not simply lie from 0 to LARGEST
    **dict.fromkeys(("language", "variants", "posterior_scale"), (0.001, LARGEST)),
    **dict.fromkeys(("per_word", "per_phone", "pseudo_word_penalty"), (-LARGEST, LARGEST)),
    **dict.fromkeys(("network_share", "parser_share"), (0, 0.99)),
    "cap": (1, 100_000),
}


@dataclass(frozen=True)
class Settings:
    """Weights multiply natural logs, beside acoustics at 1. Beams and penalties are in nats."""

    language: float = 1.0  # the weight of the word and sentence models together
    variants: float = 1.0
    per_word: float = 0.0
    per_phone: float = 0.0
    edges: float = 1.0  # of the front end's evidence that one word follows another
    beam: float = 14.0
    cap: float = 800  # hypotheses at a boundary
    lattice_beam: float = 6.0
    posterior_scale: float = 1.0
    network_share: float = 0.7  # of a word's probability, where the n-gram has a network
    parser_share: float = 0.5  # of `language`, when a grammar and an n-gram are both consulted
    fragment_penalty: float = 3.0
    pseudo_word_penalty: float = 4.0  # beside the n-gram's own score for an unknown word
    grammar_beam: float = 20.0  # wider, as a grammar has no other way round a badly heard word
    misfit_allowance: float = 1.5  # what each phone of a true sentence may cost
    misfit_limit: float = 6.0  # beyond that, over any stretch, before a sentence is refused

    @property
    def penalties(self) -> Penalties:
        return Penalties(self.fragment_penalty, self.fragment_penalty, 2 * self.fragment_penalty)

    @classmethod
    def load(cls, model: Model, front_end: str) -> "Settings":
        """A model that has not been tuned borrows the shipped one's."""
        owner = model if model.has(FILE) else Model.open()
        try:
            settings = cls(**(owner.read_json(FILE) if owner.has(FILE) else {}).get(front_end, {}))
            settings._check()
        except (TypeError, ValueError) as error:
            raise damaged(owner.folder / FILE, str(error)) from None
        return settings

    def _check(self) -> None:
        for name, value in asdict(self).items():
            least, most = RANGES.get(name, (0, LARGEST))
            if not least <= value <= most:
                raise ValueError(f"{name} must be from {least:g} to {most:g}")

    def save(self, model: Model, front_end: str) -> None:
        others = model.read_json(FILE) if model.has(FILE) else {}
        model.write_json(FILE, {**others, front_end: asdict(self)})
