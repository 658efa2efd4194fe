"""`angie recognize`, `train lm` and `train sentences` on synthetic and real speech."""

import json
import re

import numpy as np
import pytest
from praatio import textgrid

from angie import InputError, Recognizer
from angie.evaluation.words import score_words
from angie.formats.audio import read_audio, wav_bytes
from angie.formats.jsgf.reader import load_jsgf
from angie.formats.subtitles import srt
from angie.formats.transcripts import read_transcripts
from angie.sentence.parser import SentenceParser
from angie.sentence.word_model import WordModel
from tools.data import ROOT

SAMPLES = ROOT / "corpora" / "samples"
FLIGHT = SAMPLES / "flight.flac"
SAID = " ".join(re.findall(r"[a-z']+", FLIGHT.with_suffix(".txt").read_text().lower()))
GRAMMAR = f"public <s> = {SAID.replace('boston', '<city>')}; <city> = denver | boston;"


@pytest.fixture
def grammar(tmp_path):
    (tmp_path / "g.jsgf").write_text(GRAMMAR)
    return tmp_path / "g.jsgf"


def test_it_works_with_no_options_and_past_a_bad_file(angie, tmp_path):
    (tmp_path / "bad.wav").write_text("not audio")
    run = angie("recognize", FLIGHT, tmp_path / "bad.wav", "--format", "json")
    heard, failed = run.records
    assert (run.status, failed["id"], heard["id"]) == (1, "bad", "flight")
    assert "boston to san francisco" in heard["text"]
    assert [word["word"] for word in heard["words"]] == heard["text"].split()
    assert all(w["start"] < w["end"] and 0 < w["confidence"] <= 1 for w in heard["words"])


def test_every_format(angie, grammar, tmp_path):
    def written(suffix):
        out = tmp_path / f"out.{suffix}"
        assert angie("recognize", FLIGHT, "--jsgf", grammar, "--out", out).status == 0
        return out.read_text()

    record = json.loads(written("json"))
    assert (record["text"], record["in_grammar"], record["slots"]["city"]) == (SAID, True, "boston")
    assert (written("txt"), written("trn")) == (f"flight {SAID}\n", f"{SAID} (flight)\n")
    starts = [word["start"] for word in record["words"]]
    assert [float(line.split()[2]) for line in written("ctm").splitlines()] == starts
    written("TextGrid")
    tier = textgrid.openTextgrid(str(tmp_path / "out.TextGrid"), False).getTier("words")
    assert [entry.start for entry in tier.entries] == pytest.approx(starts)
    assert re.findall("[a-z']+", written("srt")) == SAID.split()
    assert "W=boston" in written("slf")


def test_subtitles_break_at_pauses_and_hold_no_markup():
    words = [(0.0, 0.5, "<b>"), (0.5, 1.0, "two"), (3661.0, 3661.25, "three")]
    assert srt(words) == (
        "1\n00:00:00,000 --> 00:00:01,000\n‹b› two\n\n2\n01:01:01,000 --> 01:01:01,250\nthree\n\n"
    )


def test_words_added_on_the_command_line(angie, grammar, tmp_path):
    grammar.write_text(GRAMMAR.replace("| boston", ""))
    (tmp_path / "new").write_text("Santa Fe\r\n\r\nBoston\r\n")
    command = ("recognize", FLIGHT, "--jsgf", grammar, "--format", "json")
    assert not angie(*command).records[0]["in_grammar"]
    assert angie(*command, "--add", f"city={tmp_path / 'new'}").records[0]["in_grammar"]


def test_live_audio_gives_each_utterance_as_it_ends(angie, grammar):
    speech, pause = read_audio(FLIGHT), np.zeros(32000, np.float32)
    samples = np.concatenate([speech, pause, speech])
    stream, arrivals = Recognizer(jsgf=grammar).live(), []
    for end in range(1000, len(samples) + 1000, 1000):
        arrivals += [(end / 16000, result) for result in stream.feed(samples[end - 1000 : end])]
    ((arrived, first),), (second,) = arrivals, stream.finish()
    assert first.text == second.text == SAID
    assert arrived - first.words[-1].end < 2
    assert second.words[0].start - first.words[0].start == pytest.approx(
        len(speech) / 16000 + 2, abs=0.1
    )
    run = angie("recognize", "-", "--jsgf", grammar, stdin=wav_bytes(samples))
    assert run.out == f"stdin-1 {SAID}\nstdin-2 {SAID}\n"


def test_a_fault_in_live_audio_keeps_what_was_heard(angie, grammar, tmp_path, monkeypatch):
    def broken(stream, rate):
        yield read_audio(FLIGHT), 16000
        raise InputError("it breaks off")

    monkeypatch.setattr("angie.cli.live.pipe_chunks", broken)
    run = angie("recognize", "-", "--jsgf", grammar, "--out", tmp_path / "heard")
    assert (run.status, "failed: stdin: it breaks off" in run.err) == (1, True)
    assert (tmp_path / "heard").read_text() == f"stdin-1 {SAID}\n"


@pytest.mark.parametrize("form", ["text", "srt"])
def test_flags_that_a_format_has_no_room_for_go_to_standard_error(angie, form, tmp_path):
    assert (
        "not in the grammar" in angie("recognize", FLIGHT, "--jsgf", "home", "--format", form).err
    )
    (tmp_path / "text").write_text(SAID.replace("san francisco", ""))
    angie("train", "lm", tmp_path / "text", "--out", lm := tmp_path / "lm.arpa")
    run = angie("recognize", FLIGHT, "--lm", lm, "--pseudo-words", "--format", form)
    assert "pseudo-words, with guessed spellings: flight: " in run.err


def test_an_index_and_a_kaldi_segment_keep_the_recording_s_times(angie, grammar, tmp_path):
    speech = read_audio(FLIGHT)
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "a.wav").write_bytes(wav_bytes(np.concatenate([np.zeros(48000), speech])))
    (tmp_path / "data" / "wav.scp").write_text("a a.wav\n")
    (tmp_path / "data" / "segments").write_text("late a 3.0 -1\n")
    assert angie("index", tmp_path / "data", "--out", tmp_path / "index").status == 0
    sources = FLIGHT, tmp_path / "data", tmp_path / "index"
    alone, *later = (
        angie("recognize", s, "--jsgf", grammar, "--format", "json").records[0] for s in sources
    )
    for record in later:
        assert record["text"] == SAID
        assert record["words"][2]["start"] == pytest.approx(
            alone["words"][2]["start"] + 3, abs=0.05
        )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--nbest", 5000, "--jsgf", "home"], "1 to 1000"),
        (["--nbest", 2, "--format", "ctm"], "--nbest needs"),
        (["--rate", 8000], "--rate is for"),
        (["--counts", "x.json"], "need the grammar"),
        (["--jsgf", "home", "--counts", FLIGHT.with_suffix(".txt")], "not counts"),
        (["--jsgf", "missing.jsgf"], "cannot be read"),
        (["--lm", FLIGHT.with_suffix(".txt")], "not an ARPA"),
    ],
)
def test_wrong_calls(angie, options, message):
    run = angie("recognize", FLIGHT, *options)
    assert run.status == 2
    assert message in run.err


def test_training_from_text_as_people_write_it(angie, tmp_path):
    text, city, lm, counts = (
        tmp_path / name for name in ("text", "city.txt", "lm.arpa.gz", "counts")
    )
    text.write_text(
        "I’d like a flight to New York at 7:30.\n\nShow me flights from Boston!\n陶瓦\n", "utf-8"
    )
    city.write_text("New York\nBoston\nSan Francisco\n")
    run = angie(
        "train",
        "lm",
        text,
        FLIGHT.with_suffix(".txt"),
        "--class",
        city,
        "--out",
        lm,
        "--test",
        text,
    )
    assert "陶瓦" in run.err
    assert "perplexity" in run.err
    model = WordModel.read(lm)
    assert {"i'd", "seven", "thirty", "[city]"} <= set(model.words)
    assert set(model.classes["[city]"]) == {"new_york", "boston", "san_francisco"}
    assert (
        "2 of 3 sentences" in angie("train", "sentences", "air_travel", text, "--out", counts).err
    )
    run = angie(
        "recognize",
        FLIGHT,
        "--lm",
        lm,
        "--jsgf",
        "air_travel",
        "--counts",
        counts,
        "--format",
        "json",
    )
    assert run.records[0]["slots"]["origin"] == "from boston"


def test_a_model_can_hold_its_own_ngram(angie, tmp_path):
    assert angie("train", "lm", FLIGHT.with_suffix(".txt"), "--out", tmp_path / "model").status == 0
    heard = angie("recognize", FLIGHT, SAMPLES / "campers.flac", "--model", tmp_path / "model").out
    assert "from boston to san francisco" in heard
    assert set(heard.split()) - {"campers"} == set(SAID.split())
    assert "\ncampers " in heard


def test_air_travel_covers_atis(shared_data):
    from tools.atis import spoken_sentences

    parser, sentences = SentenceParser(load_jsgf("air_travel")), spoken_sentences("dev")
    assert np.mean([bool(parser.parse(words)) for words in sentences]) >= 0.85
    assert np.mean([bool(parser.parse(words[::-1])) for words in sentences]) < 0.05


def test_real_orders_and_other_speech(shared_data):
    folder = shared_data / "speech" / "coffee-dev"
    recognizer = Recognizer(jsgf=folder / "coffee.jsgf")
    for order in map(json.loads, (folder / "slots.jsonl").read_text().splitlines()[:4]):
        result = recognizer.recognize(folder / "audio" / f"{order['id']}.opus")
        assert result.in_grammar
        assert order["slots"].items() <= result.slots.items()
    for path in sorted((shared_data / "speech" / "an4-test" / "audio").iterdir())[:4]:
        assert not recognizer.recognize(path).in_grammar


def test_words_outside_a_grammar_do_not_run_together():
    result = Recognizer(jsgf="home").recognize(SAMPLES / "campers.flac")
    assert not result.in_grammar
    assert {"campers", "little", "water", "better"} <= set(result.text.split())


def test_a_short_word_is_not_taken_for_another_command(shared_data):
    folder = shared_data / "speech" / "an4-test"
    lone = {key: words[0] for key, words in read_transcripts(folder).items() if len(words) == 1}
    right, wrong = (
        Recognizer(jsgf=f"public <command> = {' | '.join(words)};")
        for words in (sorted({*lone.values()}), ["up", "down", "left", "right"])
    )
    for key, word in lone.items():
        graph = right.front_end.graph(folder / "audio" / f"{key}.opus")
        assert (right.recognize(graph).in_grammar, right.recognize(graph).text) == (True, word)
        assert not wrong.recognize(graph).in_grammar


def test_the_general_ngram_only_writes_what_the_grammar_refuses(shared_data):
    folder = shared_data / "speech" / "coffee-dev"
    alone, both = (Recognizer(jsgf=folder / "coffee.jsgf", lm=lm) for lm in (None, "general"))
    for line in (folder / "wav.scp").read_text().splitlines()[:10]:
        graph = alone.front_end.graph(folder / line.split()[1])
        if (order := alone.recognize(graph)).in_grammar:
            assert both.recognize(graph) == order
    other = both.recognize(FLIGHT)
    assert not other.in_grammar
    assert "from boston to san francisco" in other.text


def test_real_speech_in_one_long_recording(shared_data):
    folder = shared_data / "speech" / "libri-dev"
    said = dict(list(read_transcripts(folder).items())[::300])
    audio = np.concatenate([read_audio(next(folder.rglob(f"{key}.opus"))) for key in said])
    result = Recognizer().recognize((audio, 16000))
    assert result.end == len(audio) / 16000 > 40
    whole = [word for words in said.values() for word in words]
    assert score_words({"": whole}, {"": result.text.split()}).counts.error_rate < 0.25


def test_silence_hiss_and_a_tone_are_no_command():
    recognizer, times = Recognizer(jsgf="home"), np.arange(48000) / 16000
    for sound in (
        0 * times,
        np.random.default_rng(0).normal(0, 0.05, len(times)),
        np.sin(2765 * times) / 4,
    ):
        result = recognizer.recognize((sound, 16000))
        assert (result.text, result.in_grammar) == ("", False)
