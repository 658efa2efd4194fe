"""The aligner on graphs whose answer is known."""

import numpy as np
import pytest
from planted import PlantedFrontEnd

from angie import Aligner, InputError, UsageError
from angie.acoustics.landmarks import Landmarks
from angie.jobs.aligning.phone_loop import PHONE_SCORE, PhoneLoop
from angie.sublexical.language import Language

CAMPERS = "kcl k ae m pcl p axr z"
WATER = "w ao dx axr"
SENTENCE = f"dh ax {CAMPERS} bcl b oy l dcl d ax l ih dx el {WATER}"
TEXT = "The campers boiled a little water."


@pytest.fixture(scope="module")
def ear():
    return PlantedFrontEnd(Language().phones)


@pytest.fixture(scope="module")
def aligner(ear):
    return Aligner(acoustics=ear)


def spans(tier):
    return [(span.label, round(span.start * 100), round(span.end * 100)) for span in tier]


def test_every_tier_gets_the_planted_times(aligner, ear):
    result = aligner.align(ear.plant(f"sil:20 {CAMPERS} sil:10 {WATER}"), "Campers, WATER!")
    assert spans(result.tiers["words"]) == [("campers", 20, 68), ("water", 78, 102)]
    assert spans(result.morphs)[:3] == [("camp", 20, 56), ("er", 56, 62), ("s", 62, 68)]
    assert spans(result.syllables)[:2] == [("K AE1 M", 20, 44), ("P ER0 Z", 44, 68)]
    assert " ".join(span.label for span in result.phones) == f"sil {CAMPERS} sil {WATER}"
    assert [word.typed for word in result.words] == ["Campers,", "WATER!"]
    assert 'data-start="0.780" data-end="1.020"' in result._repr_svg_()
    assert result.misfits == []


def test_a_deleted_phoneme_takes_no_time(aligner, ear):
    west, time = aligner.align(ear.plant("w eh s tcl t ay m"), "west time").words
    t = west.tree.in_layer("phoneme")[-1]
    assert (t.label, t.children, t.start, t.end) == ("t", [], 0.18, 0.18)
    assert west.end == time.start == 0.18


@pytest.mark.parametrize(
    ("script", "phonemes"), [("l iy dcl d", "L IY1 D"), ("l eh dcl d", "L EH1 D")]
)
def test_the_audio_chooses_the_pronunciation(aligner, ear, script, phonemes):
    assert aligner.align(ear.plant(script), "lead").words[0].phonemes == phonemes


def test_a_number_is_aligned_as_the_words_that_were_said(aligner, ear):
    words = aligner.align(ear.plant("f ao r dx iy tcl t ux"), "-- 42 ...").words
    assert [(word.word, word.typed) for word in words] == [("forty", "42"), ("two", "42")]


def test_speech_that_the_transcript_lacks_is_passed_over_and_reported(aligner, ear):
    graph = ear.plant(f"{SENTENCE} sh aw:30 ch oy:30 {SENTENCE}")
    result = aligner.align(graph, f"{TEXT} [inaudible] {TEXT}")
    (misfit,) = result.misfits
    assert (misfit.start, misfit.end) == pytest.approx((1.5, 2.22), abs=0.03)
    assert "does not have" in misfit.cause
    assert result.unspoken == ["[inaudible]"]
    assert min(word.fit for word in result.words) > 0.5


OTHER = "sh iy s eh l z f r eh sh f ih sh aa n s ah n dcl d ey"
OTHER_TEXT = "She sells fresh fish on Sunday."


@pytest.mark.parametrize("before", [0, 7, 12])
def test_sentences_that_were_not_said_are_left_out_and_reported(aligner, ear, before):
    sentences = [TEXT] * before + [OTHER_TEXT] * 4 + [TEXT] * (12 - before)
    result = aligner.align(ear.plant(f"{SENTENCE} sil:50 " * 12), " ".join(sentences))
    assert [word.start for word in result.words[::6]] == pytest.approx(np.arange(12) * 2.0)
    assert len(result.words) == 72
    (misfit,) = result.misfits
    assert misfit.cause == 'not said: "She sells fresh fish ... fresh fish on Sunday."'
    assert misfit.start <= 2 * before <= misfit.end + 0.5


def test_words_do_not_stray_into_a_long_stretch_of_other_speech(aligner, ear):
    script = (
        f"{SENTENCE} sil:50 " * 12 + f"{OTHER} {WATER} " * 4 + f"sil:24 {SENTENCE} sil:26 " * 12
    )
    result = aligner.align(ear.plant(script), f"{TEXT}\n" * 24)
    starts = [*(np.arange(12) * 2.0), *(np.arange(12) * 2.0 + 30.24)]
    assert [word.start for word in result.words[::6]] == pytest.approx(starts)
    assert ["does not have" in misfit.cause for misfit in result.misfits] == [True]


def test_min_fit_0_forces_every_word_in(ear):
    result = Aligner(acoustics=ear, min_fit=0).align(
        ear.plant(SENTENCE, 12), f"{TEXT} {OTHER_TEXT}"
    )
    assert len(result.words) == 12


@pytest.mark.parametrize(
    ("text", "unspoken"),
    [
        ("MRS. SMITH: The campers (laughs) boiled a little water.", ["MRS. SMITH:", "(laughs)"]),
        ("The campers: boiled (a little) water.", []),
        (
            "0:03\r\nAnn: The campers\r\nA: boiled a little water *sighs*",
            ["0:03", "Ann:", "A:", "*sighs*"],
        ),
        (
            "1\n00:00:00,000 --> 00:00:01,200\n♪ <i>The campers</i> boiled\n\n"
            "2\n00:00:01,200 --> 00:00:02,000\n- a little water.",
            ["♪", "<i>", "</i>"],
        ),
    ],
    ids=["labels", "spoken asides", "time stamps", "subtitles"],
)
def test_the_audio_decides_whether_an_aside_was_said(aligner, ear, text, unspoken):
    result = aligner.align(ear.plant(f"sil:30 {SENTENCE} sil:30"), text)
    assert " ".join(word.word for word in result.words) == "the campers boiled a little water"
    assert (result.unspoken, result.misfits) == (unspoken, [])


def test_a_word_that_was_not_said_has_a_poor_fit(aligner, ear):
    result = aligner.align(ear.plant(SENTENCE, 9), TEXT.replace("boiled", "finish"))
    assert min(result.words, key=lambda word: word.fit).word == "finish"
    assert result.words[-1].start == pytest.approx(1.89)
    assert any(0.9 <= misfit.start <= misfit.end <= 1.44 for misfit in result.misfits)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("She sells fresh fish on Sunday", "does not fit"),
        ("water", "does not have"),
        ("", "does not have"),
        (TEXT * 9, "does not fit"),
        ("the 陶瓦 campers", "陶瓦"),
        pytest.param("a " * 200_001, "at most 200,000 words", id="endless"),
    ],
)
def test_a_wrong_transcript_is_refused(aligner, ear, text, message):
    with pytest.raises(InputError, match=message):
        aligner.align(ear.plant(SENTENCE), text)


def test_silence_fits_an_empty_transcript(aligner, ear):
    result = aligner.align(ear.plant("sil:50"), "")
    assert (result.words, spans(result.phones)) == ([], [("sil", 0, 50)])


def test_a_long_recording_does_not_drift(aligner, ear):
    result = aligner.align(ear.plant(f"{SENTENCE} sil:50 " * 150), f"{TEXT}\n" * 150)
    starts = [word.start for word in result.words if word.word == "the"]
    assert starts == pytest.approx([2.0 * number for number in range(150)])


def test_a_phone_map_joins_the_model_to_other_acoustics():
    phones = Language().phones
    other = PlantedFrontEnd([phone.upper() for phone in phones])
    with pytest.raises(UsageError, match="--phone-map"):
        Aligner(acoustics=other)
    mapping = {phone: [phone.upper()] for phone in phones} | {"oy": ["AO", "IY"]}
    result = Aligner(acoustics=other, phone_map=mapping).align(other.plant("B AO IY Z"), "boys")
    assert spans(result.phones) == [("b", 0, 6), ("oy", 6, 18), ("z", 18, 24)]


def test_boundaries_are_drawn_to_a_change_of_spectrum_and_keep_their_order():
    clock = np.arange(16_000 * 12) / 16_000
    samples = np.sin(2 * np.pi * np.where(clock < 10.005, 300, 3000) * clock).astype(np.float32)
    times, sharpened = np.arange(1201) / 100, []
    for size in (777, 160_000):
        landmarks = Landmarks()
        list(landmarks.listen(np.split(samples, range(size, len(samples), size))))
        sharpened.append(landmarks.sharpened(times))
    assert np.array_equal(*sharpened)
    assert (np.diff(sharpened[0]) > 0).all()
    assert sharpened[0][[0, -1]].tolist() == [0, 12]
    assert sharpened[0][[998, 1003]] == pytest.approx(10.005, abs=0.015)


def test_the_phone_loop_finds_the_best_of_all_paths():
    phones, rng = [[0], [1, 2], [3, 0, 1]], np.random.default_rng(0)

    def best(scores, phone):
        """Of the paths that take these frames, and begin within `phone`."""
        if len(scores) == 1:
            return scores[0, phone[0]] if len(phone) == 1 else -np.inf
        onward = [best(scores[1:], phone[1:])] if phone[1:] else [opened(scores[1:])]
        return scores[0, phone[0]] + max(best(scores[1:], phone), *onward)

    def opened(scores):
        return PHONE_SCORE + max(best(scores, phone) for phone in phones)

    for _ in range(20):
        scores = rng.uniform(-4, 0, (6, 4)).astype(np.float32)
        assert PhoneLoop(phones).best_path(scores)[1].sum() == pytest.approx(opened(scores), 1e-5)
