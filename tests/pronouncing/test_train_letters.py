"""`angie train lexicon` on small dictionaries of other languages, through to guesses."""

import itertools

import pytest

from angie import Pronouncer
from angie.training.letters import pipeline

SYLLABLES = {"cha": "t͡ʃa", "kwa": "kʷa", "'o": "ʔo", "7ii": "ħiː", "mu": "mu", "ne": "ne"}


def train(angie, folder, text):
    (folder / "words.csv").write_text(text, "utf-8")
    run = angie("train", "lexicon", folder / "words.csv", "--out", folder / "model")
    assert run.status == 0, run.err
    return run


def test_a_spreadsheet_in_ipa_without_pytorch(angie, tmp_path, monkeypatch):
    monkeypatch.setattr(pipeline, "find_spec", lambda name: None)
    words = [
        w for n in (2, 3, 4) for w in itertools.permutations(SYLLABLES, n) if w[:2] != ("7ii", "'o")
    ]
    rows = [f"{''.join(word)};ˈ{'.'.join(SYLLABLES[each] for each in word)}\n" for word in words]
    run = train(angie, tmp_path, "Word;IPA\n" + "".join(rows))
    assert "without the network" in run.err
    assert "tier letter" in "".join(p.read_text("utf-8") for p in tmp_path.glob("model/grammar/*"))
    pronouncer = Pronouncer(tmp_path / "model")
    result = pronouncer.pronounce("7II’ocha", details=True)
    assert (result.source, result.pronunciations[0].phonemes) == ("guess", "ħ ˈiː ʔ o t͡ʃ a")
    assert result.pronunciations[0].syllables == ["ħ ˈiː", "ʔ o", "t͡ʃ a"]
    assert pronouncer.spell("ˈħiː.ʔo.t͡ʃa").spellings[0].spelling == "7ii'ocha"
    assert "'8'" in str(pronouncer.pronounce_all(["8"])[0])


def test_hangul_is_read_by_its_letters(angie, tmp_path):
    train(angie, tmp_path, "나무\tn a m u\n누나\tn u n a\n소나무\ts o n a m u\n수노\ts u n o\n")
    pronouncer = Pronouncer(tmp_path / "model")
    assert pronouncer.pronounce("마소").pronunciations[0].phonemes == "m a s o"
    known = pronouncer.pronounce("나무", details=True).pronunciations[0]
    assert [len(letters) for letters, _ in known.alignment] == [1, 1, 1, 1]
    assert pronouncer.spell("m a s o").spellings[0].spelling == "마소"


@pytest.mark.parametrize("text", ["cat K AE1 T\n", "a\ta\nab\ta b\n"])
def test_the_smallest_dictionaries(angie, tmp_path, text):
    train(angie, tmp_path, text)
    assert Pronouncer(tmp_path / "model").pronounce("aa", nbest=3).source == "guess"
