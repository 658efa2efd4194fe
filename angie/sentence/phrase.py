"""The tree of a sentence, and the slots that it fills."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from angie.errors import InputError

MAX_DEPTH = 200


@dataclass(frozen=True)
class Phrase:
    """What one rule matched: words and other phrases, and the tags that were passed on the way."""

    rule: str
    children: tuple["Phrase | str", ...] = ()
    tags: tuple[str, ...] = ()
    depth: int = 1

    @classmethod
    def of(
        cls, rule: str, children: Iterable["Phrase | str"], tags: Iterable[str] = ()
    ) -> "Phrase":
        kept = tuple(children)
        depth = 1 + max((child.depth for child in kept if isinstance(child, Phrase)), default=0)
        if depth > MAX_DEPTH:
            raise InputError(f"a sentence's tree may be {MAX_DEPTH} rules deep")
        return cls(rule, kept, tuple(tags), depth)

    @property
    def words(self) -> list[str]:
        return [
            word
            for child in self.children
            for word in ([child] if isinstance(child, str) else child.words)
        ]

    def walk(self, inside: frozenset[str] | None = None) -> Iterator["Phrase"]:
        """This phrase and all below it. With `inside`, not those within one of their own rule."""
        if inside is None or self.rule not in inside:
            yield self
        for child in self.children:
            if isinstance(child, Phrase):
                yield from child.walk(None if inside is None else inside | {self.rule})

    @property
    def slots(self) -> dict[str, str]:
        """Each rule's words. A rule that matched several times has them all, in order."""
        filled: dict[str, list[str]] = {}
        for phrase in self.walk(frozenset()):
            filled.setdefault(phrase.rule, []).extend(phrase.words)
        return {rule: " ".join(words) for rule, words in filled.items() if rule and words}

    def to_json(self) -> dict[str, Any]:
        children = [c if isinstance(c, str) else c.to_json() for c in self.children]
        tags = {"tags": list(self.tags)} if self.tags else {}
        return {"rule": self.rule or None, "children": children, **tags}
