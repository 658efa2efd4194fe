from itertools import product

import numpy as np
import pytest
from scipy.signal import correlate
from scipy.special import logsumexp
from scipy.stats import norm

from angie.acoustics.gaussian import ACOUSTIC_SCALE, CEPSTRA, SPLICED, splice
from angie.formats.audio import SAMPLE_RATE
from angie.training.acoustics import augmentation
from angie.training.acoustics.batches import GAP, UNLABELLED, pack, piece_units
from angie.training.acoustics.boundaries import snap_to_changes, widen_pauses
from angie.training.acoustics.features import Piece
from angie.training.acoustics.mixtures import delta_projection, fit_mixtures, lda_projection
from angie.training.acoustics.sequence_loss import TOLERANCE, sequence_loss, transition_weights


def runs(labels):
    """The phones of frame labels, and the frames at which all but the first begin."""
    starts = np.flatnonzero(np.diff(labels)) + 1
    return [labels[0], *np.asarray(labels)[starts]], starts


def test_the_sequence_loss_equals_a_sum_over_every_path():
    """There are two phones; kinds 2 and 3 are the same after a word edge."""
    rng = np.random.default_rng(0)
    labels, scores = np.array([0, 0, 0, 0, 3, 1]), rng.normal(0, 2, (6, 3))
    transitions = transition_weights([rng.integers(4, size=30)], 2)
    every, right = [], []
    for path in map(np.array, product(range(4), repeat=6)):
        kinds, starts = runs(path)
        edges = scores[starts[path[starts] >= 2], 2].sum()
        bigram = np.log(transitions[kinds[:-1], kinds[1:]]).sum()
        every.append(scores[range(6), path % 2].sum() + edges + bigram)
        if kinds == [0, 3, 1] and (abs(starts - [4, 5]) <= TOLERANCE).all():
            right.append(every[-1])
    loss, gradient = sequence_loss(scores, labels, transitions)
    assert loss == pytest.approx(logsumexp(every) - logsumexp(right))
    nudge = rng.normal(0, 1e-6, scores.shape)
    change = sequence_loss(scores + nudge, labels, transitions)[0] - loss
    assert change == pytest.approx((gradient * nudge).sum(), rel=1e-3)


def test_splitting_finds_planted_components_and_an_unheard_unit_is_cloned():
    rng = np.random.default_rng(0)
    two = np.vstack([rng.normal(-3, 1, (1500, SPLICED)), rng.normal(3, 1, (500, SPLICED))])
    frames = [rng.normal(9, 1, (150, SPLICED)), two, two[:0]]
    mixtures = fit_mixtures(frames, np.eye(SPLICED, 9), components=2, parents=[0, 1, 1])
    order = mixtures.means[:, 1, 0].argsort()
    assert mixtures.means[order, 1, 0] == pytest.approx([-3, 3], abs=0.6)
    assert np.exp(mixtures.log_weights[order, 1]) == pytest.approx([0.75, 0.25], abs=0.06)
    assert np.array_equal(mixtures.means[:, 2], mixtures.means[:, 1])


def test_gaussian_scores_are_log_densities():
    rng = np.random.default_rng(0)
    frames = [rng.normal(mean, 1 + mean, (90, SPLICED)) for mean in (0, 1)]
    mixtures = fit_mixtures(frames, np.eye(SPLICED, 3), components=1, parents=[0, 1])
    values = rng.normal(size=(5, CEPSTRA))
    each = norm.logpdf(splice(values)[:, None, :3], mixtures.means[0], mixtures.variances[0] ** 0.5)
    expected = ACOUSTIC_SCALE * np.diff(each.sum(axis=2))
    assert np.diff(mixtures.scores(values)) == pytest.approx(expected, abs=1e-4)


def test_deltas_of_a_ramp_have_a_slope_and_no_curvature():
    features = splice(np.outer(np.arange(9), np.ones(CEPSTRA))) @ delta_projection()
    assert features[4].reshape(3, -1)[:, 0].tolist() == [4, 10, 0]


def test_lda_keeps_the_direction_that_tells_units_apart():
    rng = np.random.default_rng(0)
    spread = np.where(np.arange(SPLICED) == 70, 0.1, 5)
    frames = [rng.normal(np.eye(SPLICED)[70] * unit, spread, (900, SPLICED)) for unit in range(3)]
    first, second, _ = (own @ lda_projection(frames) for own in frames)
    assert np.linalg.norm((first.mean(axis=0) - second.mean(axis=0)) / first.std(axis=0)) > 9


def test_a_pause_gets_back_the_quiet_frames_of_its_neighbours():
    units = np.array([0, 0, 0, 3, 3, 3, 4, 4, 5, 6, 7, 8, 8, 8, 0, 0])
    loud = np.array([0, 0, 0, 0, 1, 9, 9, 9, 9, 9, 9, 8, 2, 1, 0, 0])[:, None]
    widened = widen_pauses(units, loud, pause=0)
    assert widened.tolist() == [0, 0, 0, 0, 0, 3, 4, 4, 5, 6, 7, 8, 0, 0, 0, 0]


def test_a_boundary_moves_a_frame_towards_the_change_in_the_spectrum():
    phones = np.repeat([1, 2, 3, 4], 5)
    spectrum = np.repeat([0, 9, 0, 9], [4, 7, 4, 5])[:, None]
    snapped = snap_to_changes(3 * phones, spectrum) // 3
    assert snapped.tolist() == np.repeat([1, 2, 3, 4], [4, 7, 4, 5]).tolist()


def test_labels_follow_a_change_of_speed_and_added_pauses():
    piece = Piece("u", start=-0.04, speed=2.0, codes=np.zeros((4, 1)))
    units = piece_units(piece, {"u": np.arange(10, 18)}, pause=0)
    assert units.ravel().tolist() == [0, 0, 11, 13, 15, 17, 0, 0]
    assert piece_units(piece, {}, pause=0) is None


def test_batches_hold_every_frame_once_with_gaps_between_pieces():
    units = np.arange(140).reshape(70, 2)
    pieces = [(np.ones((len(own), 1), np.int8), own) for own in np.split(units, [3, 50])]
    batches = list(pack(pieces, 32, np.random.default_rng(0)))
    packed = np.concatenate([batch.units[piece] for batch in batches for piece in batch.pieces])
    assert np.array_equal(packed, units)
    assert (batches[0].units[3 : 3 + GAP] == UNLABELLED).all()


def test_degrading_moves_nothing_in_time():
    rng = np.random.default_rng(0)
    speech = rng.standard_normal(SAMPLE_RATE // 2).astype(np.float32)
    others = [rng.standard_normal(3000).astype(np.float32)]
    for _ in range(40):
        degraded = augmentation.degrade(speech, others, rng)
        assert len(degraded) == len(speech)
        assert abs(correlate(degraded, speech).argmax() - (len(speech) - 1)) < SAMPLE_RATE / 200


def test_a_telephone_passes_only_its_band():
    times = np.arange(SAMPLE_RATE, dtype=np.float32) / SAMPLE_RATE
    low, high = (augmentation.telephone(0.5 * np.sin(2 * np.pi * f * times)) for f in (1000, 5000))
    assert low.std() == pytest.approx(0.5**1.5, rel=0.03)
    assert high.std() < 0.01
