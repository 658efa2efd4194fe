"""Damaged and oversized input gives a message, never a traceback."""

import contextlib
import json
import random
from xml.etree import ElementTree

import numpy as np
import pytest

from angie.errors import InputError
from angie.formats.alignments import read_aligned_words
from angie.formats.kaldi import read_segments
from angie.formats.phone_map import read_phone_map
from angie.formats.phone_strings import read_phone_strings
from angie.formats.spectrogram import spectrogram_svg
from angie.results import Node

WORD = Node("word", "WORD", [Node("phone", "ow", [], None, 0.0, 0.1)], "<b>&", 0.0, 0.1)
RECORD = {"id": "a", "phones": [{"phone": "ow"}], "words": [{"tree": WORD.to_json()}]}


@pytest.mark.parametrize(
    ("read", "clean"),
    [
        (read_segments, "one tape 0.5 2\ntwo tape 2 -1\n"),
        (read_phone_map, "aː -> aa // long\nt\ttcl t\n"),
        (read_phone_strings, json.dumps(RECORD)),
        (lambda path: list(read_aligned_words(path)), json.dumps(RECORD)),
    ],
    ids=["segments", "phone map", "phone strings", "alignments"],
)
def test_readers_survive_mutation(tmp_path, read, clean):
    rng, path, refused = random.Random(0), tmp_path / "input", 200
    pieces = ["", "[]", "{}", "null", "1e999", "NaN", '"', "\n", "\t", "->", "-", "7"]
    for _ in range(200):
        start = rng.randrange(len(clean))
        text = clean[:start] + rng.choice(pieces) + clean[start + rng.randrange(6) :]
        path.write_text(text, encoding="utf-8")
        with contextlib.suppress(InputError):
            read(path)
            refused -= 1
    assert 0 < refused < 200


def test_a_picture_keeps_text_as_text_and_has_a_limit():
    picture = ElementTree.fromstring(spectrogram_svg([WORD], np.zeros(1600, np.float32)))
    assert "<b>&" in {text.text for text in picture.findall(".//{*}text")}
    with pytest.raises(InputError, match="at most 120 s"):
        spectrogram_svg([], np.zeros(121 * 16_000, np.float32))


def test_an_endless_line_has_no_perplexity(angie):
    run = angie("perplexity", "-", "--input", "phonemes", stdin=b"AH0 " * 100_001)
    assert run.status == 1
    assert "at most 100,000" in run.err
