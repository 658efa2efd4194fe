"""Trains the word network of `angie.sentence.word_network`. It needs PyTorch and `tokenizers`.

A few million words teach little about a rare word. So a word's vector is a learned projection of
its vector in DistilGPT2's input table, and only the commonest words add a vector of their own.
"""

from collections.abc import Sequence

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from tokenizers import Tokenizer
from torch import nn

from angie.errors import UsageError
from angie.formats.arpa import UNKNOWN
from angie.networks import quantised
from angie.ngram import BOUNDARY
from angie.sentence.word_network import WordNetwork
from angie.training.progress import steps

TEACHER = "distilbert/distilgpt2"
ROWS = 32_000  # words with a vector; the rest share the last
OWN_ROWS = 6_000
FEATURES, WIDTH, HIDDEN = 384, 128, 256
BATCH = 1536  # words
FEWEST_WORDS = 20_000
PASSES, ENOUGH_WORDS = (4, 12), 600_000  # a small text is read more often, up to so many words
VECTOR_STEPS = 7  # on each side of 0; finer ones would cost megabytes and gain nothing
SAMPLED = 1500  # a word is among a batch's rivals with this many times its probability
RATE, WARM_UP, DECAY, DROPOUT = 0.006, 0.02, 0.1, 0.12
NORMALISING = 0.25  # the weight of (ln Z)², which lets the search do without a softmax

Sentences = Sequence[Sequence[int]]


def teacher_features(words: list[str]) -> np.ndarray:
    """Half-whitened principal components. A word of several pieces leans on its last."""
    tokenizer = Tokenizer.from_file(hf_hub_download(TEACHER, "tokenizer.json"))
    with safe_open(hf_hub_download(TEACHER, "model.safetensors"), "numpy") as stored:
        table = stored.get_tensor("transformer.wte.weight")
    vectors = np.empty((len(words), table.shape[1]), np.float32)
    for vector, word in zip(vectors, words, strict=True):
        pieces = min((tokenizer.encode(f" {w}").ids for w in (word, word.capitalize())), key=len)
        vector[:] = table[pieces].mean(axis=0) + table[pieces[-1]]
    vectors -= vectors.mean(axis=0)
    variances, axes = (each[..., -FEATURES:] for each in np.linalg.eigh(vectors.T @ vectors))
    features = vectors @ (axes / variances.clip(1e-3) ** 0.25)
    return features / features.std()


class _Network(nn.Module):
    def __init__(self, features: np.ndarray, rates: np.ndarray) -> None:
        super().__init__()
        self.features, self.rates = torch.tensor(features), torch.tensor(rates).float()
        self.from_features = nn.Linear(FEATURES, WIDTH, bias=False)
        self.own = nn.Embedding(OWN_ROWS + 1, WIDTH, padding_idx=OWN_ROWS)
        nn.init.zeros_(self.own.weight)
        self.lstm = nn.LSTM(WIDTH, HIDDEN)
        self.projection = nn.Linear(HIDDEN, WIDTH)

    def vectors(self, rows: torch.Tensor) -> torch.Tensor:
        return self.from_features(self.features[rows]) / 2 + self.own(rows.clamp(max=OWN_ROWS))

    def _thinned(self, values: torch.Tensor) -> torch.Tensor:
        return values * nn.functional.dropout(torch.ones_like(values[:1]), DROPOUT, self.training)

    def forward(self, rows: torch.Tensor, chances: torch.Tensor) -> tuple[torch.Tensor, ...]:
        """Each word's score, and ln Z from rivals drawn by chance. Takes [place, sentence]."""
        rivals = torch.nonzero(torch.rand(len(chances)) < chances)[:, 0]
        distinct, places = torch.cat([rows.flatten(), rivals]).unique(return_inverse=True)
        said, others = nn.functional.embedding(places, self.vectors(distinct)).split(
            [rows.numel(), len(rivals)]
        )
        said, wanted = said.view(*rows.shape, WIDTH), rows[1:].flatten()
        states = self.lstm(self._thinned(said[:-1]))[0]
        query = self.projection(self._thinned(states)).flatten(0, 1)
        scores = (query * said[1:].flatten(0, 1)).sum(1) + self.rates[wanted].log()
        drawn = (query @ others.T).float() + (self.rates / chances)[rivals].log()
        drawn = drawn.masked_fill_(wanted[:, None] == rivals, -1e9)
        return scores, torch.logaddexp(drawn.logsumexp(1), scores)

    @torch.no_grad()
    def to_running(self, rows: np.ndarray, rates: np.ndarray) -> WordNetwork:
        lstm, vectors = self.lstm, self.vectors(torch.arange(len(self.features)))
        arrays = {
            "rows": rows,
            "priors": np.log(rates),
            "gate_bias": (lstm.bias_ih_l0 + lstm.bias_hh_l0).numpy(),
            "query_bias": self.projection.bias.numpy(),
            **quantised("vectors", vectors.numpy(), VECTOR_STEPS),
            **quantised("gates", torch.cat([lstm.weight_ih_l0, lstm.weight_hh_l0], 1).numpy()),
            **quantised("projection", self.projection.weight.numpy()),
        }
        return WordNetwork.unpack(arrays, "", len(rows))


def _batches(sentences: Sentences, rows: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """Sentences of one length at a time, each between two boundaries."""
    by_length: dict[int, list[list[int]]] = {}
    for tokens in sentences:
        by_length.setdefault(len(tokens), []).append([BOUNDARY, *tokens, BOUNDARY])
    batches = []
    for group in by_length.values():
        coded = rows[rng.permutation(np.array(group))]
        batches += [part.T for part in np.array_split(coded, -(-coded.size // BATCH))]
    return [batches[at] for at in rng.permutation(len(batches))]


def train_network(
    text: Sentences, background: Sentences, words: list[str], rates: np.ndarray
) -> WordNetwork:
    """The last pass is over `text` alone. `rates` are the tokens' probabilities."""
    if sum(map(len, text)) < FEWEST_WORDS:
        raise UsageError(f"a network needs a text of at least {FEWEST_WORDS:,} words")
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    common = np.argsort(-rates, kind="stable")[: ROWS - 1]
    rows = np.full(len(words), len(common))
    rows[common] = np.arange(len(common))
    features = teacher_features([*(words[token] for token in common), UNKNOWN][: rows.max() + 1])
    network = _Network(features, np.bincount(rows, rates))
    matrices = [network.lstm.weight_ih_l0, network.lstm.weight_hh_l0, network.projection.weight]
    matrices += [network.from_features.weight]
    others = [p for p in network.parameters() if not any(p is matrix for matrix in matrices)]
    optimisers = [
        torch.optim.AdamW(others, betas=(0.9, 0.99), weight_decay=DECAY, fused=True),
        torch.optim.Muon(
            matrices, weight_decay=DECAY, momentum=0.9, ns_steps=3, adjust_lr_fn="match_rms_adamw"
        ),
    ]
    chances = (SAMPLED * network.rates).clamp(max=1)
    both = [*text, *background]
    passes = [both] * int(np.clip(ENOUGH_WORDS // sum(map(len, both)), *PASSES)) + [text]
    batches = [batch for each in passes for batch in _batches(each, rows, rng)]
    halved, pending = torch.cpu._is_avx512_bf16_supported(), 0
    for step, batch in enumerate(steps(batches, "word network")):
        with torch.autocast("cpu", torch.bfloat16, enabled=halved):
            scores, sums = network(torch.tensor(batch), chances)
        ((sums - scores + NORMALISING * sums**2).sum() / BATCH).backward()
        if 2 * (pending := pending + batch.size) > BATCH:  # a rare length waits for company
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            done, pending = step / len(batches), 0
            for optimiser, rate in zip(optimisers, (RATE, RATE / 2), strict=True):
                optimiser.param_groups[0]["lr"] = rate * min(done / WARM_UP, 1 - done)
                optimiser.step()
                optimiser.zero_grad()
    return network.to_running(rows, rates)
