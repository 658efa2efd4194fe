import numpy as np
import pytest

from angie.acoustics.front_end import FLOOR_PER_SECOND, FrontEnd, segment_starts
from angie.acoustics.graph import PhoneGraph
from angie.errors import ModelError
from angie.formats.audio import SAMPLE_RATE


class Echo(FrontEnd):
    """Hears phone k wherever the samples equal k."""

    phones, states, fine_states, frame = ("a", "b", "c"), 1, 1, 320

    def frame_scores(self, samples, fine):
        heard = samples[:: 160 if fine else self.frame].astype(int)
        return np.where(np.eye(3, dtype=bool)[heard], 5, -3).astype(np.float32)


def planted(seconds, seed=0):
    rng = np.random.default_rng(seed)
    frames = np.repeat(rng.integers(3, size=2000), rng.integers(1, 30, size=2000))
    return np.repeat(frames, Echo.frame)[: round(seconds * SAMPLE_RATE)].astype(np.float32)


def best_at(graph, times):
    return graph.scores.argmax(axis=1)[np.searchsorted(graph.times, times, "right") - 1]


@pytest.mark.parametrize("fine", [False, True])
@pytest.mark.parametrize("seconds", [0.001, 1.0037, 13.2, 13.21, 47.777])
def test_windows_tile_the_recording_and_keep_its_times(seconds, fine):
    samples = planted(seconds)
    graph = Echo().graph((samples, SAMPLE_RATE), fine=fine)
    assert (graph.times[0], graph.times[-1]) == (0, len(samples) / SAMPLE_RATE)
    assert (np.diff(graph.times) > 0).all()
    probes = np.arange(5, max(len(samples) - 160, 6), 160)
    assert best_at(graph, probes / SAMPLE_RATE).tolist() == samples[probes].tolist()


def test_any_span_is_scored_by_a_sum_of_segments():
    samples = planted(30)
    graph = Echo().graph((samples, SAMPLE_RATE))
    frames = samples[:: Echo.frame]
    assert len(graph) < len(frames) / 3
    assert graph.scores.sum(axis=0).tolist() == [-8 * (frames != k).sum() for k in range(3)]


def test_a_last_column_scores_the_word_edge_before_each_segment():
    class Edges(Echo):
        def frame_scores(self, samples, fine):
            scores = super().frame_scores(samples, fine)
            return np.column_stack([scores, 7 + scores.argmax(axis=1)])

    graph = Edges().graph((planted(30), SAMPLE_RATE))
    assert np.array_equal(graph.scores, Echo().graph((planted(30), SAMPLE_RATE)).scores)
    assert np.array_equal(graph.edges, 7 + graph.scores.argmax(axis=1))


def test_no_frame_rules_a_phone_out():
    class Certain(Echo):
        def frame_scores(self, samples, fine):
            return 1e6 * super().frame_scores(samples, fine)

    graph = Certain().graph((np.zeros(SAMPLE_RATE), SAMPLE_RATE))
    assert graph.scores.sum(axis=0).tolist() == [0, FLOOR_PER_SECOND, FLOOR_PER_SECOND]


def test_boundaries_go_at_changes_and_in_long_stretches():
    first, second, doubt = [0, -20], [-20, 0], [0, -1]
    scores = np.array([first] * 7 + [second] * 2 + [doubt] * 2, np.float32)
    assert segment_starts(scores, longest=3).tolist() == [0, 3, 6, 7, 9]


def test_live_graphs_lag_by_at_most_a_second_whatever_the_chunks():
    samples, graphs = planted(9.5), []
    for chunks in (2, 190):
        listener, parts, fed = Echo().live(), [], 0
        for chunk in np.array_split(samples, chunks):
            parts, fed = parts + listener.feed(chunk), fed + len(chunk)
            assert fed / SAMPLE_RATE - (parts[-1].times[-1] if parts else 0) <= 1
        graphs.append(PhoneGraph.join(parts + listener.finish()))
    assert np.array_equal(graphs[0].times, graphs[1].times)
    assert np.array_equal(graphs[0].scores, graphs[1].scores)
    assert best_at(graphs[0], np.arange(0.01, 9.5, 0.02)).tolist() == samples[::320].tolist()


def test_packing_keeps_times_and_the_scores_that_matter():
    scores = -np.random.default_rng(1).exponential(20, (4, 6)).astype(np.float32)
    times, edges = np.array([3600.0, 3600.02, 3600.22, 3600.3, 3600.3137]), [-40, -2.3, 0.4, 7]
    graph = PhoneGraph(times, scores, "abc", 2, np.array(edges))
    packed = graph.pack()
    again = PhoneGraph.unpack(packed, "abc", 2)
    assert packed["codes"].nbytes == scores.size
    assert again.times == pytest.approx(graph.times, abs=1e-9)
    assert (np.abs(again.scores - scores) <= 0.002 + np.sqrt(-scores) / 12).all()
    assert again.edges == pytest.approx([-16, *edges[1:]], abs=0.13)
    with pytest.raises(ModelError, match="damaged"):
        PhoneGraph.unpack(packed | {"codes": packed["codes"][1:]}, "abc", 2)
