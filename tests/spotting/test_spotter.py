import numpy as np
import pytest

from angie import Spotter, UsageError
from angie.evaluation.spot_reference import align_reference
from angie.evaluation.spots import score_spots
from angie.formats.audio import read_audio
from angie.formats.kaldi import read_table
from angie.jobs.spotting import scanner, windows
from angie.jobs.spotting.fillers import NAMES
from angie.jobs.spotting.unit_networks import ordered_units
from angie.rows import Rows
from angie.search.decoder import EXACT, Decoder
from angie.search.steps import exact_matches, string_steps
from angie.sublexical.variant_table import identity_table

RATE = 16_000
ZORBLAT = "z ao r bcl b l ae tcl t"


def sure(hits):
    return [hit for hit in hits if hit.confidence > 0.5]


def best(hits, keyword):
    return max((hit.confidence for hit in hits if hit.keyword == keyword), default=0)


def test_a_planted_name_is_found_where_it_lies(spotter, planted):
    (hit,) = sure(spotter.spot(planted(f"sil hh iy m eh tcl t {ZORBLAT} dh eh r sil")))
    assert hit.keyword == "Zorblat"
    assert (hit.start, hit.end) == pytest.approx((0.56, 1.28), abs=0.05)


def test_a_possessive_is_reported_under_its_own_spelling(spotter, planted):
    (hit,) = sure(spotter.spot(planted(f"sil ih n {ZORBLAT[:-2]} s hh aw s sil")))
    assert (hit.keyword, hit.possessive_of) == ("Zorblat's", "Zorblat")


@pytest.mark.parametrize("vowel", ["iy", "ay"])
def test_each_pronunciation_gives_one_hit_under_one_label(spotter, planted, vowel):
    hits = sure(spotter.spot(planted(f"sil {vowel} dh axr w ey sil")))
    assert [hit.keyword for hit in hits] == ["either"]


@pytest.mark.parametrize("sound", ["n uw y eh n", "gcl g ah gcl g ih n"])
def test_given_phonemes_and_sound_alikes_are_reported_under_the_keyword(spotter, planted, sound):
    assert best(spotter.spot(planted(f"sil m ih s tcl t axr {sound} sil")), "Nguyen") > 0.5


@pytest.mark.parametrize(
    ("keyword", "true", "false"),
    [
        ("teeth", "hh er tcl t iy th", "hh er tcl ch iy kcl k"),
        ("art", "w er kcl k ax v aa r tcl t", "ae tcl dh ax pcl p aa r dx iy"),
    ],
)
def test_near_misses_are_clearly_less_confident(spotter, planted, keyword, true, false):
    confidences = [best(spotter.spot(planted(f"sil {s} sil")), keyword) for s in (true, false)]
    assert confidences[0] > 0.5 > 0.1 > confidences[1]


def test_no_hit_is_lost_or_doubled_where_windows_meet(spotter, planted, monkeypatch):
    monkeypatch.setattr(windows, "RECORDED", windows.Layout(before=2.0, step=1.7, after=0.6))
    monkeypatch.setattr(scanner, "PART", 3)
    hits = sure(spotter.spot(planted(f"sil hh iy m eh tcl t {ZORBLAT} dh eh r " * 40)))
    assert [hit.start for hit in hits] == pytest.approx(0.56 + 1.52 * np.arange(40), abs=0.05)


@pytest.mark.parametrize("filler", NAMES)
def test_every_filler_finds_a_phrase(samples, filler):
    hits = Spotter(["from Boston", "Philadelphia"], filler=filler).spot(samples / "flight.flac")
    assert [(hit.id, hit.keyword) for hit in hits] == [("flight", "from Boston")]


def test_ordered_units_sum_to_one_and_keep_their_order():
    prefix, root, longer = ("PREFIX", (1,)), ("ROOT", (2,)), ("ROOT", (2, 3))
    network = ordered_units([([prefix, root], 1.0), ([longer], 3.0)])
    words = [[2], [2, 3], [1, 2], [1, 2, 3], [1], [3, 2]]
    steps = string_steps(Rows.of(words), exact_matches(4))
    steps.boundaries["edge"][steps.boundaries["row"] >= 0] = 2
    totals = Decoder(network, identity_table(4), pruning=EXACT).total_of_each(steps)
    assert np.exp(totals) == pytest.approx(np.array([3, 9, 1, 3, 0, 0]) / 16)


@pytest.mark.parametrize("kind", ["silence", "hiss", "tone"])
def test_a_minute_without_speech_has_no_hit(spotter, kind):
    ticks = np.arange(60 * RATE)
    sound = {
        "silence": np.zeros(len(ticks)),
        "hiss": np.random.default_rng(0).normal(0, 0.05, len(ticks)),
        "tone": 0.3 * np.sin(2 * np.pi * 440 / RATE * ticks),
    }[kind]
    assert all(0 <= hit.confidence < 0.1 for hit in spotter.spot((sound, RATE)))


def test_a_hit_ends_where_its_word_does(spotter, samples):
    speech = read_audio(samples / "campers.flac")
    last_sound = np.flatnonzero(np.abs(speech) > 0.02)[-1] / RATE
    (hit,) = sure(spotter.spot((np.pad(speech, (0, 3 * RATE)), RATE)))
    assert hit.end == pytest.approx(last_sound, abs=0.15)


def test_a_clip_of_a_few_samples_has_no_hit(spotter):
    assert not sure(spotter.spot((np.ones(5, np.int16), RATE)))


def test_alone_in_a_batch_and_twice_give_the_same(spotter, samples):
    alone = spotter.spot(samples / "flight.flac")
    assert [hit.keyword for hit in sure(alone)] == ["Boston", "San Francisco"]
    assert [hit for hit in spotter.spot(samples) if hit.id == "flight"] == alone
    assert spotter.spot(samples / "flight.flac") == alone


def test_live_hits_come_once_and_within_two_seconds(spotter, samples, monkeypatch):
    monkeypatch.setattr(spotter, "threshold", 0.5)
    speech = np.concatenate([read_audio(samples / f"{name}.flac") for name in ("flight", "flight")])
    stream, heard = spotter.live(), []
    for at in range(0, len(speech), 777):
        heard += [(hit, (at + 777) / RATE) for hit in stream.feed(speech[at : at + 777])]
    heard += [(hit, len(speech) / RATE) for hit in stream.finish()]
    assert [hit.keyword for hit, _ in heard] == ["Boston", "San Francisco"] * 2
    assert all(0 <= now - hit.end <= 2 for hit, now in heard)


def test_a_lower_false_alarm_rate_raises_the_threshold():
    loose, strict = (Spotter(["bell"], false_alarms=rate) for rate in (2, 0.01))
    assert 0 < loose.threshold < strict.threshold < 1
    with pytest.raises(UsageError, match="not both"):
        Spotter(["bell"], false_alarms=1, threshold=0.5)


def test_real_speech(shared_data, tmp_path):
    corpus, keywords = shared_data / "speech" / "libri-dev", ["glenarvan", "shimerda", "kaliko"]
    texts = read_table(corpus / "text")
    chosen = {name: text for name, text in texts.items() if set(keywords) & set(text.split())}
    names = sorted(chosen, key=lambda name: len(chosen[name]))[:8]
    (tmp_path / "wav.scp").write_text("".join(f"{n} {corpus}/audio/{n}.opus\n" for n in names))
    (tmp_path / "text").write_text("".join(f"{n} {chosen[n]}\n" for n in names))
    hits = Spotter(keywords, threshold=0).spot(tmp_path)
    assert score_spots(align_reference(tmp_path, None, 1), hits, keywords).figure_of_merit > 70


def test_too_many_keywords_are_refused(spotter):
    with pytest.raises(UsageError, match="20000 keywords"):
        Spotter([f"word{number}" for number in range(20_001)], filler=spotter.scanner.filler)
