import random

import pytest

from angie.errors import InputError
from angie.formats.dictionary import parse_dictionary, read_dictionary
from angie.formats.phonemes import ipa_to_arpabet, segment_ipa, to_ipa


def read(text):
    return [(e.word, " ".join(e.phonemes)) for e in parse_dictionary(text, "words.dict")]


@pytest.mark.parametrize(
    "text",
    [
        "cat K AE1 T\nread R IY1 D\n",
        ";;; a comment\n# another\ncat  K AE1 T # a pet\n\nread(1)  R IY1 D\n",
        "cat\tK AE1 T\nread\tR\tIY1\tD\t\n",
        "cat\tk ae1 t\nread R IY1 D\ncat K AE1 T\n",
        "cat 1.0 K AE1 T\nread 0.5 R IY1 D\n",
        "cat\t0.99\t0.1\t1.0\t1.0\tK AE1 T\nread\t1\t0.1\t1.0\t1.0\tR IY1 D\n",
        "cat\tK AE1 T\tnoun\nread\tR IY1 D\t0.5\ta verb\n",
        "cat: K AE1 T\nread = R IY1 D\n",
        "word phonemes\n!SIL SIL\n<unk> SPN\ncat K AE1 T\nread R IY1 D\n",
        "cat [CAT] K AE1 T\nread [] R IY1 D\n",
        "Name,Pronunciation\ncat,K AE1 T\nread,R IY1 D\n",
        "id,English,ARPAbet,gloss\n1,cat,K AE1 T,pet\n2,read,R IY1 D,do\n",
        "Wort;Aussprache\ncat;K AE1 T\nread;R IY1 D\n",
        "word,participant,sound file,n_phones,phones\ncat,A,a.wav,3,K AE1 T\nread,B,,3,R IY1 D\n",
        "cat,K AE1 T,1\nread,R IY1 D,0.5\n",
        'My words;;\nNotes;Pronunciation;Word\n"a; b";K AE1 T;cat\n;;\n;R IY1 D;"read"\n',
    ],
)
def test_usual_forms_read_alike(text):
    assert read(text) == [("cat", "K AE1 T"), ("read", "R IY1 D")]


def test_a_windows_file_with_probabilities(tmp_path):
    path = tmp_path / "words.csv"
    path.write_bytes("\ufeffword;prob;phonemes\r\nNew York;0,25;N UW1 Y AO1 R K\r\n".encode())
    (entry,) = read_dictionary(path)
    assert (entry.word, entry.probability, entry.line) == ("New York", 0.25, 2)


def test_a_list_of_ones_own_may_have_bare_words_and_phrases():
    text = "zorb\nbig dad\nSan José\nvitamin D\nblip b l ih p\n"
    entries = parse_dictionary(text, "", bare_words=True)
    assert [(entry.word, len(entry.phonemes)) for entry in entries] == [
        ("zorb", 0),
        ("big dad", 0),
        ("San José", 0),
        ("vitamin D", 0),
        ("blip", 4),
    ]


def test_the_alphabet_keeps_its_own_case():
    assert read("cat k ae t") == [("cat", "k ae t")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cat K AE1 T\ndog D QQ G\nbird B ER1 D\n", r"words.dict:2: 'QQ'"),
        ("cat K AE1 T\ndog\n", r"words.dict:2: 'dog' has no pronunciation"),
        ("K AE1 T\tcat\n", "words must come first"),
        ("cat\tK AE1 T\tK AA1 T\n", "a line of its own"),
        ("word,phones,prob\ncat,K AE1 T,n/a\n", "words.dict:2: 'n/a' is no probability"),
        ("cat\tK AE1 T\nread\tR IY1 D, R EH1 D\n", "words.dict:2: 'D,' .* is no phoneme"),
        ("cat /kæt/\nice cream /aɪskɹim/\n", "words.dict:2: '/' .* is no phoneme"),
        ("# nothing\n", "no entries"),
        ("a" * 300 + " EY1", "at most 256"),
    ],
)
def test_a_fault_is_named_with_its_line(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_ipa_without_spaces_is_segmented():
    text = "Word,IPA\nchakwa,ˈt͡ʃaː.kʷa\nman,/man˧˥/\nndai,[ⁿdai̯ ˌpn̩]\n"
    assert read(text) == [
        ("chakwa", "t͡ʃ ˈaː kʷ a"),
        ("man", "m a˧˥ n"),
        ("ndai", "ⁿd a i̯ p ˌn̩"),
    ]


@pytest.mark.parametrize(
    ("text", "sounds"),
    [
        ("dog\tdɒɡ, dɔɡ ~ dɑɡ\nof\tʌv\n", ["d ɒ ɡ", "d ɔ ɡ", "d ɑ ɡ", "ʌ v"]),
        ("car\tkɑː(ɹ)\n", ["k ɑː ɹ", "k ɑː"]),
        ("马\tma214\n妈妈\tma1ma5\n", ["m a²¹⁴", "m a¹ m a⁵"]),
        ("paka,paka,cat\nau,au,or\nmbwa,mbwa,dog\n", ["p a k a", "a u", "m b w a"]),
        ("oeuf 9 f\neux 2\nbon b o~\n", ["9 f", "2", "b o~"]),
        ("oeuf 1.0 9 f\nbon 12 b o~\n", ["9 f", "b o~"]),
        ("妈\t0.5\tm a 1\n", ["m a 1"]),
        ("phones\tF OW1 N Z\t1.0\tdictionary\tphones\n", ["F OW1 N Z"]),
    ],
)
def test_phonemes_are_told_from_figures_remarks_and_punctuation(text, sounds):
    assert [sound for _, sound in read(text)] == sounds


def test_a_second_column_of_pronunciations_is_not_dropped_in_silence(caplog):
    assert read("word,pron1,pron2\nread,R IY1 D,R EH1 D\n") == [("read", "R IY1 D")]
    assert "'pron1' is read, and not 'pron2'" in caplog.text


def test_spaced_ipa_keeps_its_own_units():
    assert read("ijs\tˈ ɛi s\nkaas\tˈk aː . s\n") == [("ijs", "ˈɛi s"), ("kaas", "k ˈaː s")]


def test_arpabet_and_ipa_convert():
    assert to_ipa([["AH0"], ["CH", "AY1", "M"]]) == "əˈt͡ʃaɪm"
    assert to_ipa([["t͡ʃ", "ˈaː"], ["kʷ", "a"]]) == "ˈt͡ʃaːkʷa"
    assert ipa_to_arpabet(segment_ipa("əˈtʃaɪm")) == ("AH0", "CH", "AY1", "M")


def test_random_text_is_read_or_refused_by_name():
    rng = random.Random(0)
    pieces = [*' \t\n\n,;"/[].#ˈː͡˥-', "cat", "AE1", "K", "word", "ipa", "0.5", "0", "(1)", "ʃ"]
    for _ in range(3000):
        try:
            entries = parse_dictionary("".join(rng.choices(pieces, k=12)), "words.dict")
        except InputError as error:
            assert str(error).startswith("words.dict")
        else:
            assert all(entry.word and all(entry.phonemes) for entry in entries)


def test_training_shows_the_inventory_that_it_found(angie, tmp_path):
    (tmp_path / "words.csv").write_text("Word,IPA\nchakwa,ˈt͡ʃaː.kʷa\n", "utf-8")
    run = angie("train", "lexicon", tmp_path / "words.csv", "--out", tmp_path / "m", "--no-network")
    assert "4 phonemes: a kʷ t͡ʃ ˈaː" in run.err
