"""Rebuilds the shipped lexicon, morph segmenter and column counts from CMUdict.

python -m tools.parsing.train_english
"""

import logging

from angie.formats.dictionary import read_cmudict
from angie.sublexical.language import Language
from angie.training.dictionary.pipeline import train_lexicon
from tools.data import LEXICONS

if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    morphemes = LEXICONS / "morphemes-train.tsv"
    train_lexicon(Language(), read_cmudict(), morphemes=morphemes, source="CMUdict")
