"""Large text batches are shared out among processes, and nothing shows it."""

import os
import signal
import subprocess
import sys
import threading

import pytest

from angie.cli import text_batch

WORDS = ["cat", "陶瓦", "zorblat", "7:30", "=sum", "georgetown", "Read", "7th"]


@pytest.fixture
def tiny_chunks(monkeypatch):
    monkeypatch.setattr(text_batch, "CHUNK", 2)
    monkeypatch.setattr(text_batch, "CHUNKS_PER_PROCESS", 1)


@pytest.mark.parametrize(
    "arguments",
    [
        ["parse", *WORDS[:2], *WORDS[3:], "--format", "json"],
        ["pronounce", *WORDS, "--format", "cmudict"],
        ["spell", "N AY1 T", "QQ", "K AE T", "T UW1"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_results_and_messages_do_not_depend_on_jobs(angie, tiny_chunks, arguments):
    _, alone, shared = (angie(*arguments, "--jobs", jobs) for jobs in (1, 1, 2))
    assert alone == shared
    assert alone.status == 1 and alone.out.count("\n") > 3


def test_a_workers_fault_is_reported(angie, tiny_chunks, tmp_path):
    run = angie("pronounce", *WORDS, "--model", tmp_path, "--jobs", 2)
    assert run.status == 2 and "this is not a model" in run.err


def test_a_lexicon_in_a_pipe_serves_the_whole_batch(angie, tiny_chunks, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=["cat D AO1 G\n"], daemon=True).start()
    run = angie("pronounce", *["cat"] * 8, "--words", pipe, "--jobs", 2)
    assert run.out.count("D AO1 G") == 8


@pytest.mark.parametrize("cut", [signal.SIGTERM, signal.SIGKILL])
def test_no_worker_outlives_the_command(tmp_path, cut):
    (tmp_path / "words").write_text("interested\n" * 100_000)
    command = [sys.executable, "-m", "angie", "parse", "--file", tmp_path / "words", "--jobs", "2"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        assert run.stdout.readline().startswith(b"interested")
        run.send_signal(cut)
        # The pipes close only once every process that holds them has ended.
        assert b"Traceback" not in run.communicate(timeout=60)[1]
    assert run.returncode != 0
