"""Rebuilds the shipped English guessers, letter rules and normaliser from CMUdict.

    python -m tools.pronouncing.train_english

The lexicon and the columns must be there already.
"""

from angie.formats.dictionary import read_cmudict
from angie.sublexical.language import Language
from angie.training.letters.pipeline import train_letters

if __name__ == "__main__":
    train_letters(Language(), read_cmudict())
