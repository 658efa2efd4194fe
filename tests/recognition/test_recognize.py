"""The recogniser on planted phone graphs. test_recognize_cli.py has real sound."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from planted_speech import LANGUAGE, STEP, PlantedFrontEnd, planted
from scipy.special import expit

from angie import InputError, ModelError, Recognizer, UsageError
from angie.acoustics.graph import PhoneGraph
from angie.formats.jsgf.reader import parse_jsgf
from angie.formats.slf import slf
from angie.jobs.recognition.endpoints import LONGEST_UTTERANCE, Endpointer
from angie.jobs.recognition.task import Wanted
from angie.jobs.words.pronounced_model import PronouncedModel
from angie.model import Model, write_arrays
from angie.search.confusion import WordPosteriors, consensus
from angie.search.lattice import WORD_LINK
from angie.training.sentences import train_sentences
from angie.training.word_model import train_word_model

TRIPS = """#JSGF V1.0; grammar trips;
public <trip> = (fly | i am going) [from <origin>] to <goal> {go};
<origin> = <city>; <goal> = <city>; <city> = boston | denver | New York;"""
SENTENCES = ["i am going to boston", "fly from denver to new york", "i am going home"] * 3


def recognizer_for(**options):
    return Recognizer(acoustics=PlantedFrontEnd(), **options)


def class_model():
    cities = {"city": [["boston"], ["denver"], ["new", "york"]]}
    return train_word_model(map(str.split, SENTENCES), classes=cities, multiwords=[["going", "to"]])


@pytest.fixture(scope="module")
def general():
    return recognizer_for()


@pytest.fixture
def trips():
    return recognizer_for(jsgf=TRIPS)


def test_the_shipped_trigram_chooses_among_homophones(general):
    result = general.recognize(planted(". they went two there house . . last knight .", start=5))
    assert result.text == "they went to their house last night"
    they, house, last = (result.words[n] for n in (0, 4, 5))
    assert (they.start, they.end) == pytest.approx((5 + STEP, 5 + 3 * STEP))
    assert last.start - house.end == pytest.approx(2 * STEP)
    assert result.tree is None
    assert "in_grammar" not in result.to_json()


def test_pause_alone_has_no_words(general, trips):
    assert general.recognize(planted(". . .")).words == []
    silent = trips.recognize(planted(". " * 20), nbest=3, confusions=True, lattice=True)
    assert (silent.text, silent.in_grammar, silent.slots) == ("", False, {})
    long = trips.recognize(planted(". " * 1000), nbest=3, confusions=True, lattice=True)
    assert (long.text, long.in_grammar, long.end) == ("", False, pytest.approx(1000 * STEP))


def test_slots_and_tree(trips):
    result = trips.recognize(planted(". fly from new york to denver ."))
    assert result.in_grammar
    assert (result.slots["origin"], result.slots["goal"]) == ("new york", "denver")
    assert result.to_json()["tree"]["children"][0]["tags"] == ["go"]


@pytest.mark.parametrize("speech", ["fly to chicago", "what time is it", "fly to", "to boston fly"])
def test_other_speech_is_not_forced_into_the_grammar(trips, speech):
    assert trips.recognize(planted(f". {speech} .")).in_grammar is False


def test_fragments_keep_what_was_understood(trips):
    result = trips.recognize(planted(". fly to denver . /Z-AA1-M-B-UW0-L-IY0/ ."))
    assert not result.in_grammar
    assert result.slots["goal"] == "denver"
    assert result.words[-1].pseudo


def test_recursion_inside_the_search():
    recognizer = recognizer_for(jsgf="public <s> = open <s> shut | <s> and <s> | middle;")
    text = "open open middle and middle shut shut"
    result = recognizer.recognize(planted(text))
    assert (result.text, result.in_grammar) == (text, True)
    assert not recognizer.recognize(planted("open open middle shut")).in_grammar


def test_new_words_in_a_rule_and_switching(trips):
    speech = planted("fly to /Z-AO1-R-B-L-AE2-T/")
    before = trips.task
    trips.add_words({"Santa Fe": None, "Xq": "Z AO1 R B L AE2 T"}, into="city")
    assert trips.recognize(speech).slots["goal"] == "xq"
    assert trips.recognize(planted("fly to santa fe")).slots["goal"] == "santa fe"
    trips.use(jsgf="home")
    assert trips.recognize(planted("dim the lights to forty percent")).slots["level"] == "forty"
    trips.task = before
    assert not trips.recognize(speech).in_grammar


def test_a_refused_word_changes_nothing(trips):
    with pytest.raises(InputError, match="陶"):
        trips.add_words(["reno", "陶瓦"], into="city")
    with pytest.raises(UsageError, match="named town"):
        trips.add_words(["reno"], into="town")
    with pytest.raises(UsageError, match="which rule"):
        trips.add_words(["reno"])
    assert "reno" not in trips.task.parser.words


def test_new_words_in_the_general_model(general):
    speech, before = planted("we met /Z-AO1-R-B-L-AE2-T/ there"), general.task
    assert "zorblat" not in general.recognize(speech).text
    general.add_words(["Zorblat"])
    assert general.recognize(speech).text == "we met zorblat there"
    general.task = before


def test_a_lexicon_overrides_and_adds():
    words = {"home": "K AA1 S AH0", "Reno": "R IY1 N OW0", "going_to": "G AH1 N AH0"}
    recognizer = recognizer_for(lm=class_model(), words=words)
    assert recognizer.recognize(planted("i am gonna boston")).text == "i am going to boston"
    assert recognizer.recognize(planted("i am going /K-AA1-S-AH0/")).text == "i am going home"
    assert recognizer.recognize(planted("fly from reno")).text == "fly from reno"


@pytest.mark.parametrize("jsgf", [None, TRIPS])
def test_classes_and_multiwords_with_and_without_the_parser(jsgf):
    recognizer = recognizer_for(lm=class_model(), jsgf=jsgf)
    recognizer.add_words(["santa fe"], into="city")
    for text in ("i am going to new york", "fly to santa fe", "i am going home"):
        result = recognizer.recognize(planted(text), nbest=5)
        assert [word.word for word in result.words] == text.split()
        assert len({entry.text for entry in result.nbest}) == len(result.nbest)
        assert result.in_grammar is (jsgf and "home" not in text)


def test_a_multiword_supports_its_own_words():
    text = [["going_to", "boston"], ["going", "to", "boston"]] * 4
    result = recognizer_for(lm=train_word_model(text)).recognize(
        planted(". going to boston ."), confusions=True
    )
    assert [[word.word for word in slot] for slot in result.confusions] == [
        [word] for word in result.text.split()
    ]
    assert result.text == "going to boston"
    assert min(word.confidence for word in result.words) > 0.99


def test_new_phonemes_reach_a_word_that_the_ngram_has_with_a_capital():
    recognizer = recognizer_for(lm=train_word_model([["to", "Cairo"]] * 9 + [["to", "carol"]]))
    recognizer.add_words({"Cairo": "K AE1 R AH0 L"})
    assert recognizer.recognize(planted("to carol")).text == "to cairo"


def test_pseudo_words_are_flagged_and_spelled():
    speech = planted("fly to /S-N-AE1-F-AH0-L/ from denver")
    result = recognizer_for(lm=class_model(), pseudo_words=True).recognize(speech)
    assert [word.pseudo for word in result.words] == [False, False, True, False, False]
    assert result.words[2].to_json()["phonemes"] == "S N AE1 F AH0 L"
    assert result.words[2].word.startswith("sna")


@pytest.fixture(scope="module")
def doubtful():
    """Homophones, whose posteriors are those of the n-gram alone."""
    text = ["the knight fell"] * 6 + ["the night fell"] * 2
    recognizer = recognizer_for(lm=train_word_model(map(str.split, text), order=2))
    settings = replace(recognizer.task.settings, language=1.0, posterior_scale=1.0)
    recognizer.task = replace(recognizer.task, settings=settings)
    wanted = {"nbest": 5, "confusions": True, "lattice": True}
    model = recognizer.task.ngram.model
    scores = model.ngram.score_sentences([[model.tokens[w] for w in s.split()] for s in text[5:7]])
    return recognizer.recognize(planted(". the night fell ."), **wanted), scores[0] - scores[1]


def test_alternatives_and_confidences(doubtful):
    result, lead = doubtful
    share = 1 / (1 + math.exp(-lead))
    assert [entry.text for entry in result.nbest] == ["the knight fell", "the night fell"]
    assert result.nbest[0].score - result.nbest[1].score == pytest.approx(lead, abs=1e-3)
    assert [word.confidence for word in result.words] == pytest.approx([1, share, 1], abs=0.01)
    assert [[word.word for word in slot] for slot in result.confusions] == [
        ["the"],
        ["knight", "night"],
        ["fell"],
    ]


def test_the_lattice_file_holds_the_same_paths(doubtful):
    result, _ = doubtful
    rows = [
        dict(f.split("=") for f in line.split()) for line in slf("a b", result.lattice).splitlines()
    ]
    sizes = next(row for row in rows if "N" in row)
    links = [row for row in rows if "J" in row]
    assert (len(links), sum("I" in row for row in rows)) == (int(sizes["L"]), int(sizes["N"]))
    best = {0: (0.0, [])}
    for link in sorted(links, key=lambda link: int(link["S"])):
        score, words = best[int(link["S"])]
        path = score + float(link["a"]) + float(link["l"]), [*words, link["W"]]
        best[int(link["E"])] = max(path, best.get(int(link["E"]), path))
    score, words = best[int(sizes["N"]) - 1]
    assert " ".join(word for word in words if word != "!NULL") == result.nbest[0].text
    assert score == pytest.approx(result.nbest[0].score, abs=0.01)


def test_the_network_is_mixed_into_the_scores(general):
    text, model = "the old man opened the door", general.task.ngram.model

    def score(share):
        settings = replace(general.task.settings, language=1.0, network_share=share)
        result = replace(general.task, settings=settings).recognize(planted(text), Wanted(9))
        return {entry.text: entry.score for entry in result.nbest}[text]

    def floats(matrix):
        return matrix.weights * matrix.scale[:, None]

    network, history, gains = model.network, np.array([model.ngram.start]), []
    tokens = [0, *(model.tokens[word] for word in text.split()), 0]
    vectors = floats(network.vectors)[network.rows[tokens]]
    output = cell = np.zeros(len(network.gate_bias) // 4)
    for token, before, own in zip(tokens[1:], vectors, vectors[1:], strict=False):
        gates = floats(network.gates) @ np.append(before, output) + network.gate_bias
        entering, keeping, value, leaving = np.split(gates, 4)
        cell = expit(keeping) * cell + expit(entering) * np.tanh(value)
        output = expit(leaving) * np.tanh(cell)
        query = floats(network.projection) @ output + network.query_bias
        history, (plain,) = model.ngram.advance(history, np.array([token]))
        gains.append(np.log(0.7 + 0.3 * np.exp(network.priors[token] + own @ query - plain)))
    assert abs(sum(gains)) > 0.1
    assert score(0.3) - score(0.0) == pytest.approx(sum(gains), abs=0.01)


def test_a_trained_parser_chooses_among_homophones():
    grammar = parse_jsgf("public <s> = (dark | bold) <noun>; <noun> = night | knight;")
    counts = train_sentences(grammar, [["dark", "night"], ["bold", "knight"]] * 5).counts
    recognizer = recognizer_for(jsgf=grammar, counts=counts)
    for text in ("dark night", "bold knight"):  # with no pause, so the last word's state is new
        result = recognizer.recognize(planted(text))
        assert (result.text, result.in_grammar) == (text, True)
        assert result.words[1].confidence > 0.75


def test_a_long_recording_is_cut_at_its_pauses(trips):
    speech = planted(("fly to boston " + ". " * 12 + "fly to denver " + ". " * 40) * 8)
    assert speech.duration > LONGEST_UTTERANCE
    whole = trips.recognize(speech, nbest=2, lattice=True)
    assert whole.text == " ".join(["fly to boston fly to denver"] * 8) == whole.nbest[0].text
    assert whole.in_grammar
    assert whole.lattice.times == sorted(whole.lattice.times)
    assert [result.slots["goal"] for result in trips.utterances(speech)] == ["boston", "denver"] * 8


def test_endpoints_lose_no_speech_and_do_not_depend_on_the_chunks():
    speech = planted(". " * 30 + "yes " + ". " * 11 + "no . . maybe . " * 60 + ". " * 500 + "yes")

    pause = speech.phones.index("sil")

    def cut(size):
        endpointer = Endpointer(pause)
        parts = (speech.section(at, at + size) for at in range(0, len(speech), size))
        return [*endpointer.cut(parts)]

    found = cut(len(speech))
    assert len(found) == 4
    assert max(graph.duration for graph in found) < LONGEST_UTTERANCE + 1
    assert found[0].times[[0, -1]] == pytest.approx([30 * STEP - 0.3, 33 * STEP + 0.3], abs=STEP)
    speaking = np.count_nonzero(speech.scores[:, pause])
    assert np.count_nonzero(PhoneGraph.join(found).scores[:, pause]) == speaking
    for size in (1, 7):
        assert [list(graph.times) for graph in cut(size)] == [list(g.times) for g in found]


def test_a_damaged_word_model_is_refused(tmp_path):
    arrays, header = LANGUAGE.model.read_arrays("words.safetensors")
    for name in ("lengths", "counts", "phonemes", "ngram_token", "network_rows", "network_vectors"):
        write_arrays(tmp_path / "words.safetensors", arrays | {name: arrays[name][:-1]}, header)
        with pytest.raises(ModelError, match="damaged"):
            PronouncedModel.load(Model(tmp_path), LANGUAGE.phonemes)


def test_threads_and_earlier_utterances_change_nothing():
    texts = ["show me flights to boston", "i want to fly from denver", "hello there"] * 2
    shared = recognizer_for(jsgf="air_travel")
    with ThreadPoolExecutor(3) as pool:
        together = list(pool.map(shared.recognize, map(planted, texts)))
    assert together[:3] == together[3:]
    assert together[1] == recognizer_for(jsgf="air_travel").recognize(planted(texts[1]))


def test_consensus_takes_the_word_that_several_paths_share():
    rows = [
        (1, 0, 4, 0.4),
        (2, 0, 4, 0.3),
        (2, 0, 5, 0.3),
        (3, 4, 9, 0.7),
        (3, 5, 9, 0.3),
        (4, 9, 11, 0.2),
    ]
    links = np.zeros(len(rows), WORD_LINK)
    links["word"], links["start"], links["end"], links["posterior"] = zip(*rows, strict=True)
    chosen = consensus(WordPosteriors(links).confusion_network())
    assert [(word.word, round(word.posterior, 6)) for word in chosen] == [(2, 0.6), (3, 1.0)]


def test_borrowed_acoustics_do_not_refuse_a_sentence_for_its_word_edges():
    speech = planted(". i am going from boston to denver .")
    edgeless = replace(speech, edges=np.full(len(speech), -9, np.float32))
    assert not recognizer_for(jsgf=TRIPS).recognize(edgeless).in_grammar
    assert recognizer_for(jsgf=TRIPS, phone_map={"aa": ["aa"]}).recognize(edgeless).in_grammar
