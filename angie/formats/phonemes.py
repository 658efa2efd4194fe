"""The two ways of writing phonemes: ARPAbet and IPA.

Stress belongs to the vowel in both: a digit after it (`AE1`) or a mark before it (`ˈaː`).
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

UNSTRESSED, PRIMARY, SECONDARY = 0, 1, 2

_VOWEL_TO_IPA = {
    "AA": "ɑ", "AE": "æ", "AH": "ʌ", "AO": "ɔ", "AW": "aʊ", "AY": "aɪ", "EH": "ɛ", "ER": "ɝ",
    "EY": "eɪ", "IH": "ɪ", "IY": "i", "OW": "oʊ", "OY": "ɔɪ", "UH": "ʊ", "UW": "u",
}  # fmt: skip
_CONSONANT_TO_IPA = {
    "B": "b", "CH": "t͡ʃ", "D": "d", "DH": "ð", "F": "f", "G": "ɡ", "HH": "h", "JH": "d͡ʒ",
    "K": "k", "L": "l", "M": "m", "N": "n", "NG": "ŋ", "P": "p", "R": "ɹ", "S": "s", "SH": "ʃ",
    "T": "t", "TH": "θ", "V": "v", "W": "w", "Y": "j", "Z": "z", "ZH": "ʒ",
}  # fmt: skip
_REDUCED_TO_IPA = {"AH0": "ə", "ER0": "ɚ"}
_TO_IPA = _VOWEL_TO_IPA | _CONSONANT_TO_IPA
_FROM_IPA = {ipa.replace("͡", ""): arpabet for arpabet, ipa in _TO_IPA.items()} | {
    "ə": "AH", "ɚ": "ER", "ɜɹ": "ER", "ɜr": "ER", "ɜ": "ER", "əʊ": "OW", "o": "OW", "ɒ": "AA",
    "a": "AA", "e": "EH", "r": "R", "g": "G", "ɫ": "L", "ɾ": "T", "ʧ": "CH", "ʤ": "JH",
}  # fmt: skip
# The longer ARPAbet of TIMIT, and the noise symbols of Kaldi's dictionaries.
_ARPABET_EXTRAS = "AX AXR IX UX DX NX EL EM EN Q WH SIL SPN NSN"
_ARPABET = frozenset(_TO_IPA) | frozenset(_ARPABET_EXTRAS.split())

_STRESS_MARKS = {"ˈ": PRIMARY, "ˌ": SECONDARY}
_MARK_OF_STRESS = {UNSTRESSED: "", PRIMARY: "ˈ", SECONDARY: "ˌ"}
_STRESS_DIGIT = re.compile(r"([A-Za-z]+)([012])")
_IPA_VOWELS = frozenset("iyɨʉɯuɪʏʊeøɘɵɤoəɛœɜɞʌɔæɐaɶɑɒɚɝᵻᵿ")
_SYLLABIC, _NON_SYLLABIC = frozenset("\u0329\u030d"), frozenset("\u032f\u0311")
_TIES = "\u0361\u035c"
_TONES = "˥˦˧˨˩⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
_BREAKS = " .‿|‖-"
_AS_TYPED = str.maketrans("':0123456789", "ˈː⁰¹²³⁴⁵⁶⁷⁸⁹")  # a keyboard's stress, length and tone


@lru_cache(maxsize=4096)
def split_stress(phoneme: str) -> tuple[str, int | None]:
    """A phoneme without its stress, and the stress; None where none is written."""
    if match := _STRESS_DIGIT.fullmatch(phoneme):
        return match[1], int(match[2])
    if len(phoneme) > 1 and phoneme[0] in _STRESS_MARKS:
        return phoneme[1:], _STRESS_MARKS[phoneme[0]]
    return phoneme, None


def without_stress(phonemes: Iterable[str]) -> tuple[str, ...]:
    return tuple([split_stress(phoneme)[0] for phoneme in phonemes])


def is_arpabet(phoneme: str) -> bool:
    return split_stress(phoneme)[0].upper() in _ARPABET


def is_vowel(phoneme: str) -> bool:
    """Whether the symbol itself says that it is the nucleus of a syllable."""
    bare, stress = split_stress(phoneme)
    if stress is not None or bare.upper() in _VOWEL_TO_IPA:
        return True
    parts = unicodedata.normalize("NFD", bare)
    if _SYLLABIC.intersection(parts):
        return True
    return parts[0] in _IPA_VOWELS and parts[1:2] not in _NON_SYLLABIC


def segment_ipa(text: str) -> tuple[str, ...]:
    """Cut IPA that is written without spaces: `ˈt͡ʃaː.kʷa` gives `t͡ʃ ˈaː kʷ a`."""
    tokens: list[str] = []
    pending = ""  # a modifier with nothing before it opens the next phoneme, as in `ⁿd`
    for character in text.translate(_AS_TYPED):
        if character in _BREAKS or character in _STRESS_MARKS or character in _TONES:
            tokens.append(character)
            continue
        attachable = bool(tokens) and tokens[-1] not in f"{_BREAKS}ˈˌ{_TONES}"
        modifies = unicodedata.category(character) in ("Mn", "Lm", "Sk")
        if attachable and (modifies or tokens[-1][-1] in _TIES):
            tokens[-1] += character
        elif modifies:
            pending += character
        else:
            tokens.append(pending + character)
            pending = ""
    return attach_prosody([*tokens, pending] if pending else tokens)


def attach_prosody(tokens: Iterable[str]) -> tuple[str, ...]:
    """Drop syllable breaks, and move stress to the next vowel and tone to the last one."""
    phonemes: list[str] = []
    stress = ""
    for token in tokens:
        if token[0] in _STRESS_MARKS:
            stress, token = token[0], token[1:]
        if token in _BREAKS:
            continue
        if phonemes and not token.strip(_TONES):
            vowels = [at for at, phoneme in enumerate(phonemes) if is_vowel(phoneme)]
            phonemes[vowels[-1] if vowels else -1] += token
        elif stress and is_vowel(token):
            phonemes.append(stress + token)
            stress = ""
        else:
            phonemes.append(token)
    return tuple(phonemes)


def to_ipa(syllables: Sequence[Sequence[str]]) -> str:
    """Write a word in IPA, each stress mark before its syllable."""
    arpabet = all(is_arpabet(p) and p.isupper() for syllable in syllables for p in syllable)
    text = ""
    for syllable in syllables:
        mark = sounds = ""
        for phoneme in syllable:
            bare, stress = split_stress(phoneme)
            if not arpabet and phoneme[0] not in _STRESS_MARKS:
                bare, stress = phoneme, None
            mark = mark or _MARK_OF_STRESS[stress or UNSTRESSED]
            sounds += _REDUCED_TO_IPA.get(phoneme) or _TO_IPA.get(bare, bare) if arpabet else bare
        text += mark + sounds
    return text


def ipa_to_arpabet(phonemes: Sequence[str]) -> tuple[str, ...]:
    """English IPA as ARPAbet. What has no counterpart stays as it is, for the caller to name."""
    sounds = [split_stress(re.sub(f"[{_TIES}ːʰ\u032f]", "", p) or p) for p in phonemes]
    marked = any(stress for _, stress in sounds)
    result: list[str] = []
    at = 0
    while at < len(sounds):
        sound, stress = sounds[at]
        at += 1
        if at < len(sounds) and not sounds[at][1] and sound + sounds[at][0] in _FROM_IPA:
            sound += sounds[at][0]
            at += 1
        symbol = _FROM_IPA.get(sound, sound)
        result.append(f"{symbol}{stress or 0}" if marked and symbol in _VOWEL_TO_IPA else symbol)
    return tuple(result)
