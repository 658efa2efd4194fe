"""The ATIS questions as they are spoken, and a Kaldi folder of them in synthetic speech.

python -m tools.atis OUT_FOLDER [--part dev]

The corpus writes digits, split clitics and airline codes in its own way (`842`, `i 'd`, `ap80`),
so it is read by its own conventions and not by the general normaliser.
"""

import argparse
import re
from pathlib import Path

from num2words import num2words

from tools.data import TEXTS

VOICES = ("ljspeech", "john")
_CODES = (
    "aa ac ap atl bh bn bna bur bwi co cp cvg dc dca dfw dh dl dtw ea ewr ff fn hou hp iah jfk kw "
    "la lax lga ls mci mco mia nw ord phl pm qo qw qx sb sd sfo tpa twa ua usa wn yn yx yyz"
)
CODES = frozenset(_CODES.split())


def number_words(digits: str) -> list[str]:
    """Times and flight numbers are read in pairs: 842 is `eight forty two`."""
    number = int(digits)
    if len(digits) > 4:
        spoken = " ".join(num2words(int(digit)) for digit in digits)
    elif number < 100 or number % 1000 == 0:
        spoken = num2words(number)
    else:
        high, low = divmod(number, 100)
        tail = "hundred" if low == 0 else ("oh " if low < 10 else "") + num2words(low)
        spoken = f"{num2words(high)} {tail}"
    return re.findall("[a-z]+", spoken)


def spoken_words(sentence: str) -> list[str]:
    """Lower-case words of one line; a spelled letter keeps a full stop (`p.`, `m.`)."""
    tokens = re.sub(r" ('[a-z]+|n't)\b", r"\1", sentence).replace("st.", "saint").split()
    words: list[str] = []
    for previous, token in zip(["", *tokens], tokens, strict=False):
        is_code = (
            token in CODES
            or any(character.isdigit() for character in token)
            or (len(token) == 1 and token not in "ai")
            or (token == "am" and previous != "i")
        )
        if not is_code:
            words.append(token)
            continue
        for piece in re.findall(r"\d+|[a-z]", token):
            words += number_words(piece) if piece.isdigit() else [piece + "."]
    return words


def spoken_sentences(part: str) -> list[list[str]]:
    """The `train`, `dev` or `test` questions as dictionary words."""
    return [[word.rstrip(".") for word in spoken_words(line)] for line in _lines(part)]


def _lines(part: str) -> list[str]:
    return (TEXTS / f"atis-{part}.txt").read_text(encoding="utf-8").splitlines()


def synthesize(part: str, folder: Path) -> None:
    """Speak the questions with the voices in turn; audio that is already there is kept."""
    from tools.synthesize import Synthesizer

    voices = {name: Synthesizer(name) for name in VOICES}
    tables: dict[str, list[str]] = {"wav.scp": [], "text": [], "utt2spk": []}
    for number, line in enumerate(_lines(part)):
        key, voice = f"atis-{number:03d}", VOICES[number % len(VOICES)]
        words = spoken_words(line)
        audio = f"audio/{key}.flac"
        if not (folder / audio).exists():
            # Piper takes a full stop for a sentence's end, and a lone `a` for the article.
            prompt = [{"a.": "eigh"}.get(word, word.rstrip(".")) for word in words]
            voices[voice].write(" ".join(prompt) + ".", folder / audio)
        tables["wav.scp"].append(f"{key} {audio}\n")
        tables["text"].append(f"{key} {' '.join(word.rstrip('.') for word in words)}\n")
        tables["utt2spk"].append(f"{key} {voice}\n")
    for name, rows in tables.items():
        (folder / name).write_text("".join(rows), encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--part", choices=("dev", "test"), default="test")
    arguments = parser.parse_args()
    synthesize(arguments.part, arguments.out)
