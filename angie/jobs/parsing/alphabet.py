"""What may be typed for a tier's terminals."""

import numpy as np

from angie.formats.phonemes import split_stress
from angie.sublexical.variants import Variants


class Alphabet:
    """Beside the terminals and their aliases, a vowel with no stress mark has any stress."""

    def __init__(self, variants: Variants) -> None:
        self.terminals = variants.terminals
        ids = {name: number for number, name in enumerate(self.terminals)}
        self.numbers = ids | {
            alias: ids[name.text] for alias, name in variants.tier.aliases.items()
        }
        self.names = list(self.terminals)
        pairs = [(number, number) for number in ids.values()]
        for name, number in ids.items():
            bare = split_stress(name)[0]
            if bare not in self.numbers:
                self.numbers[bare] = len(self.names)
                self.names.append(bare)
            if self.numbers[bare] >= len(ids):
                pairs.append((self.numbers[bare], number))
        self.matches = np.zeros((len(self.names), len(ids)), bool)
        self.matches[tuple(np.array(pairs).T)] = True

    def scores(self, mismatch: float = -np.inf) -> np.ndarray:
        return np.where(self.matches, 0, mismatch).astype(np.float32)
