"""Builds the source package and the wheel from it, and runs every job from the wheel alone.

python -m tools.check_wheel

The wheel's dependencies come from this environment, with the extras hidden.
"""

import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from tools.data import ROOT

MAX_BYTES = 40_000_000
SAMPLE = ROOT / "corpora" / "samples" / "flight.flac"
DICTIONARY = ROOT / "corpora" / "dutch" / "words.tsv"
EXTRAS = ("torch", "tokenizers", "dask", "distributed", "playwright", "pytest")
# Each job's arguments, and a piece of what it must print.
JOBS = [
    (["parse", "interested"], "interest + ed"),
    (["pronounce", "--guess", "cats"], "K AE1 T S"),
    (["spell", "N AY1 T", "--nbest", "5"], "knight"),
    (["phones", SAMPLE, "--format", "json"], '"phone": "f"'),
    (["align", SAMPLE, "--format", "json"], '"word": "francisco"'),
    (["index", SAMPLE, "--out", "index"], ""),
    (["spot", "index", "-k", "san francisco", "--format", "json"], '"keyword": "san francisco"'),
    (["recognize", SAMPLE], "flight"),
    (["recognize", SAMPLE, "--jsgf", "air_travel", "--format", "json"], '"in_grammar": true'),
    (["grammar", "check", "angie/grammars/english"], ""),
    (["train", "lexicon", DICTIONARY, "--out", "dutch"], ""),
    (["parse", "water", "--model", "dutch"], "syllables"),
    (["perplexity", SAMPLE.with_suffix(".txt")], "perplexity"),
    (["score", "pronunciations", DICTIONARY, DICTIONARY], "word error 0.0%"),
]
RUNNER = f"""
import sys
sys.modules.update(dict.fromkeys({EXTRAS}))
import angie
from angie.cli.main import main
assert angie.__file__.startswith(sys.argv.pop(1)), angie.__file__
main()
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        build = [sys.executable, "-m", "build", "--outdir", folder / "dist", ROOT]
        subprocess.run(build, check=True, stdout=subprocess.DEVNULL)
        [wheel] = (folder / "dist").glob("*.whl")
        size = wheel.stat().st_size
        if size > MAX_BYTES:
            sys.exit(f"{wheel.name} has {size:,} bytes, more than {MAX_BYTES:,}")
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(folder)
        environment = os.environ | {"PYTHONPATH": str(folder)}
        for arguments, expected in JOBS:
            command = [sys.executable, "-c", RUNNER, folder, *arguments]
            run = subprocess.run(
                command, capture_output=True, text=True, cwd=folder, env=environment
            )
            if run.returncode or expected not in run.stdout:
                sys.exit(f"angie {arguments[0]} failed from the wheel:\n{run.stdout}{run.stderr}")
        print(f"{wheel.name}: {size / 1e6:.1f} MB; all {len(JOBS)} jobs run")


if __name__ == "__main__":
    main()
