"""Transcribe every Nth recording of a Kaldi folder with faster-whisper, with word times.

    ct2-transformers-converter --model openai/whisper-tiny.en --output_dir MODEL \\
        --copy_files tokenizer.json --quantization int8
    python -m tools.run_whisper MODEL ../shared/data/speech/libri-dev OUT.jsonl --every 8
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np
import soundfile
from faster_whisper import WhisperModel


def load(model: str) -> WhisperModel:
    return WhisperModel(model, device="cpu", compute_type="int8", cpu_threads=1)


def transcribe(model: WhisperModel, samples: np.ndarray) -> list:
    return list(model.transcribe(samples, word_timestamps=True)[0])


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("model")
    options.add_argument("corpus", type=Path)
    options.add_argument("out", type=Path)
    options.add_argument("--every", type=int, default=1)
    args = options.parse_args()
    model = load(args.model)
    with args.out.open("w", buffering=1) as out:
        for line in (args.corpus / "wav.scp").read_text().splitlines()[:: args.every]:
            name, path = line.split()
            samples, rate = soundfile.read(args.corpus / path, dtype="float32")
            began = time.process_time()
            segments = transcribe(model, samples)
            record = {
                "id": name,
                "seconds": len(samples) / rate,
                "cpu": time.process_time() - began,
                "text": "".join(segment.text for segment in segments).strip(),
                "words": [
                    {"word": w.word.strip(), "start": w.start, "end": w.end, "p": w.probability}
                    for segment in segments
                    for w in segment.words
                ],
            }
            print(json.dumps(record), file=out)


if __name__ == "__main__":
    main()
