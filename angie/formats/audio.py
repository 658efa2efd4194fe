"""Reads audio and video as 16 kHz mono samples, a block at a time."""

import io
import math
import os
from collections.abc import Iterator
from contextlib import suppress
from numbers import Real
from pathlib import Path

import numpy as np
import soundfile
import soxr

from angie.errors import InputError, UsageError
from angie.formats.audio_files import BLOCK_SECONDS, Blocks, channel_count, file_blocks

SAMPLE_RATE = 16_000
MIN_RATE, MAX_RATE = 4_000, 384_000
MAX_CHANNELS = 64
MAX_SECONDS = 1e8  # three years; it keeps the arithmetic of a span finite
SETTLING_SECONDS = 0.1
CANCELLED = 0.03  # of one channel's power, left in a tenth of a second of the mix
MAX_AMPLITUDE = 2.0**32

Audio = str | os.PathLike[str] | tuple[np.ndarray, int]
"""A file, or (samples, sample rate) with samples shaped [time] or [time, channel]."""


def check_rate(rate: int) -> None:
    if not MIN_RATE <= rate <= MAX_RATE:
        raise InputError(f"a sample rate of {rate} Hz is outside {MIN_RATE} to {MAX_RATE} Hz")


class Converter:
    """Turns successive chunks of one recording into 16 kHz mono float32.

    `channel` counts from 1; without it the channels are mixed.
    """

    def __init__(self, rate: int, channel: int | None = None) -> None:
        check_rate(rate)
        self._channel, self._stretch = channel, int(rate) // 10
        self._covariance: np.ndarray | float = 0.0
        self._resampler = None if rate == SAMPLE_RATE else soxr.ResampleStream(rate, SAMPLE_RATE, 1)

    def convert(self, chunk: np.ndarray) -> np.ndarray:
        """Take integers or floats shaped [time] or [time, channel]."""
        mono = self._mix(_as_float_columns(np.asarray(chunk)))
        return self._resampler.resample_chunk(mono) if self._resampler else mono

    def finish(self) -> np.ndarray:
        """The last few samples, which the resampler holds back."""
        nothing = np.zeros(0, np.float32)
        return self._resampler.resample_chunk(nothing, last=True) if self._resampler else nothing

    def _mix(self, samples: np.ndarray) -> np.ndarray:
        count = samples.shape[1]
        if self._channel is not None and not 1 <= self._channel <= count:
            raise InputError(f"there is no channel {self._channel}: the channels are 1 to {count}")
        if self._channel is not None or count == 1:
            return np.ascontiguousarray(samples[:, (self._channel or 1) - 1])
        # A channel wired the other way round would cancel the loudest one, so it is turned over.
        self._covariance = covariance = self._covariance + (samples.T @ samples).astype(np.float64)
        power = np.diag(covariance)
        loudest = power.argmax()
        opposed = covariance[loudest] < -0.5 * np.sqrt(power * power[loudest])
        mixed = samples @ (np.where(opposed, -1, 1) / count).astype(np.float32)
        # Where they cancel even so, as after a change of source, the loudest is heard alone.
        alone = samples[:, loudest] / count
        starts = np.arange(0, len(mixed), self._stretch)
        kept, whole = (np.add.reduceat(each**2, starts) for each in (mixed, alone))
        cancelled = np.repeat(kept < CANCELLED * whole, self._stretch)[: len(mixed)]
        return np.where(cancelled, alone, mixed)


def stream_audio(
    audio: Audio, channel: int | None = None, *, start: float = 0.0, end: float | None = None
) -> Iterator[np.ndarray]:
    """Blocks of 16 kHz mono float32 from `start` to `end` seconds, in bounded memory."""
    if not (isinstance(audio, str | os.PathLike) or _is_pair(audio)):
        raise UsageError("audio is a path, or samples with their rate: (samples, 16000)")
    if not start < MAX_SECONDS:
        raise InputError(f"{_name(audio)}: it ends before {start:g} s")
    # Reading begins on a whole second, a little early, so that the resampler has settled.
    second = max(0, int(start - SETTLING_SECONDS))
    first = max(0, round(start * SAMPLE_RATE)) - second * SAMPLE_RATE
    last = round(min(MAX_SECONDS, math.inf if end is None else end) * SAMPLE_RATE)
    last -= second * SAMPLE_RATE
    try:
        position = 0
        for block in _converted(audio, channel, second):
            if len(wanted := block[max(0, first - position) : max(0, last - position)]):
                yield wanted
            position += len(block)
            if position >= last:
                return
        if position <= first:
            raise InputError(f"it ends before {start:g} s" if first else "it holds no samples")
    except InputError as error:
        raise InputError(f"{_name(audio)}: {error}") from None


def read_audio(
    audio: Audio, channel: int | None = None, *, start: float = 0.0, end: float | None = None
) -> np.ndarray:
    """The samples from `start` to `end` seconds, as 16 kHz mono float32."""
    blocks = stream_audio(audio, channel, start=start, end=end)
    return np.concatenate([np.zeros(0, np.float32), *blocks])


def channel_blocks(audio: Audio, second: int) -> Blocks:
    """Floats [time, channel] from `second` on, if there are several channels; else nothing.

    A fault ends them quietly, and is left for `stream_audio` to name.
    """
    with suppress(InputError):
        if isinstance(audio, str | os.PathLike):
            has_several = channel_count(Path(audio)) > 1
        else:
            has_several = _is_pair(audio) and np.ndim(audio[0]) == 2
        for block, rate in _blocks(audio, second) if has_several and second < MAX_SECONDS else ():
            check_rate(rate)
            yield _as_float_columns(np.asarray(block)), int(rate)


def wav_bytes(samples: np.ndarray) -> bytes:
    """16 kHz mono samples as a 16-bit WAV file."""
    buffer = io.BytesIO()
    soundfile.write(buffer, np.clip(samples, -1, 1), SAMPLE_RATE, "PCM_16", format="WAV")
    return buffer.getvalue()


def _is_pair(audio: object) -> bool:
    return isinstance(audio, tuple) and len(audio) == 2 and isinstance(audio[1], Real)


def _name(audio: Audio) -> str:
    return "the audio array" if isinstance(audio, tuple) else os.fspath(audio)


def _as_float_columns(chunk: np.ndarray) -> np.ndarray:
    samples = chunk[:, None] if chunk.ndim == 1 else chunk
    if samples.ndim != 2 or not 1 <= samples.shape[1] <= MAX_CHANNELS:
        shapes = f"[time] or [time, channel], with at most {MAX_CHANNELS} channels"
        raise InputError(f"samples must be shaped {shapes}, not {chunk.shape}")
    if samples.dtype.kind in "iu":
        if samples.itemsize > 4:
            raise InputError("64-bit integers have no full scale; give int16, int32 or floats")
        half = 2.0 ** (8 * samples.itemsize - 1)
        return samples.astype(np.float32) / half - (samples.dtype.kind == "u")
    if samples.dtype.kind != "f":
        raise InputError(f"samples must be integers or floats, not {samples.dtype}")
    if not float(np.abs(samples).max(initial=0)) <= MAX_AMPLITUDE:
        raise InputError("some samples are NaN, infinite or far beyond full scale")
    return samples.astype(np.float32, copy=False)


def _blocks(audio: Audio, second: int) -> Blocks:
    if isinstance(audio, tuple):
        return _array_blocks(*audio, second)
    return file_blocks(Path(audio), second)


def _converted(audio: Audio, channel: int | None, second: int) -> Iterator[np.ndarray]:
    converter = None
    for block, rate in _blocks(audio, second):
        converter = converter or Converter(rate, channel)
        yield converter.convert(block)
    if converter:
        yield converter.finish()


def _array_blocks(samples: np.ndarray, rate: int, second: int) -> Blocks:
    whole_rate = max(int(rate), 1)
    for start in range(second * whole_rate, len(samples), BLOCK_SECONDS * whole_rate):
        yield samples[start : start + BLOCK_SECONDS * whole_rate], rate
