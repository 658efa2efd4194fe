"""Audio from a pipe, passed on as it comes: WAV, a compressed stream, or bare samples."""

import io
import logging
import re
import wave
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np

from angie.errors import InputError
from angie.formats.audio import MAX_CHANNELS, SAMPLE_RATE, check_rate

CHUNKS_PER_SECOND = 20
_SIXTEEN_BIT_WAV = re.compile(rb"RIFF....WAVEfmt ....\x01\0.{12}\x10\0", re.DOTALL)
_HEAD_BYTES = 36
_HEADER = re.compile(rb"RIFF|RF64|FORM|NIST|\.snd|fLaC|OggS|\x1aE\xdf\xa3|....ftyp", re.DOTALL)
_MPEG_FRAME = (b"ID3", b"\xff\xfb", b"\xff\xf3", b"\xff\xf1")  # bare samples may begin so too


def pipe_chunks(pipe: Any, rate: int | None = None) -> Iterator[tuple[np.ndarray, int]]:
    """Yields (samples [time, channel], sample rate) from a binary stream.

    A stream with no header is 16-bit little-endian mono at `rate`, by default 16 kHz.
    """
    if not (head := pipe.read(_HEAD_BYTES)):
        raise InputError("standard input holds no audio")
    stream = _Rejoined(head, pipe)
    if _SIXTEEN_BIT_WAV.match(head):
        return _wav_chunks(io.BufferedReader(stream))
    if _HEADER.match(head) or (rate is None and head.startswith(_MPEG_FRAME)):
        return _decoded_chunks(stream)
    if rate is None:
        logging.getLogger("angie").info(
            "No header: reading 16-bit mono samples at 16 kHz (--rate)."
        )
    return _pcm_chunks(io.BufferedReader(stream), SAMPLE_RATE if rate is None else rate, 1)


def _wav_chunks(stream: BinaryIO) -> Iterator[tuple[np.ndarray, int]]:
    """FFmpeg would hold the first two seconds back."""
    try:
        header = wave.open(stream)  # noqa: SIM115
    except (wave.Error, EOFError, RuntimeError) as error:
        raise InputError(f"the WAV header on standard input is damaged ({error})") from None
    # A live source cannot know its length, so the one in the header is not heeded.
    return _pcm_chunks(stream, header.getframerate(), header.getnchannels())


def _pcm_chunks(stream: BinaryIO, rate: int, channels: int) -> Iterator[tuple[np.ndarray, int]]:
    check_rate(rate)
    if not 1 <= channels <= MAX_CHANNELS:
        raise InputError(f"standard input has {channels} channels; the most is {MAX_CHANNELS}")
    frame = 2 * channels
    while len(data := stream.read(frame * (rate // CHUNKS_PER_SECOND + 1))) >= frame:
        yield np.frombuffer(data, "<i2", len(data) // frame * channels).reshape(-1, channels), rate


def _decoded_chunks(stream: Any) -> Iterator[tuple[np.ndarray, int]]:
    import av

    planar = av.AudioResampler("fltp")
    try:
        options = {"protocol_whitelist": "none", "probesize": "32", "ignore_length": "1"}
        with av.open(stream, "r", options=options) as source:
            for frame in source.decode(audio=0):
                yield from ((part.to_ndarray().T, part.rate) for part in planar.resample(frame))
    except (av.FFmpegError, ValueError, IndexError) as error:
        raise InputError(f"standard input is not readable as audio ({error})") from None


class _Rejoined(io.RawIOBase):
    """A pipe with its first bytes put back, whose reads return whatever has come."""

    def __init__(self, head: bytes, pipe: Any) -> None:
        self._head, self._pipe = io.BytesIO(head), pipe

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._head.readinto(buffer) or self._pipe.readinto1(buffer)
