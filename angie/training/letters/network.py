"""Trains the network that rescores guesses. This is the one part of spelling that needs PyTorch."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from angie.networks import quantised
from angie.rows import Rows
from angie.sublexical.letters.graphones import Graphones
from angie.sublexical.letters.network import CONTEXT

_EMBEDDING = 48
_LAYERS = 2
_RATE = 0.008
_WARM_UP = 0.02  # of the whole training


@dataclass(frozen=True)
class Recipe:
    hidden: int
    head: int
    epochs: int
    batch: int  # words
    dropout: float
    decay: float

    @classmethod
    def for_size(cls, words: int) -> "Recipe":
        """A small dictionary needs more passes and more restraint. A huge one gets fewer passes."""
        if words < 30_000:
            return cls(
                96, 64, min(60, max(16, 240_000 // words)), min(128, words // 8 + 1), 0.3, 0.2
            )
        return cls(128, 128, min(24, max(2, round(1_800_000 / words))), 384, 0.2, 0.12)


class _Network(nn.Module):
    """The twin of `sublexical.letters.network.Network`, which describes it."""

    def __init__(self, graphones: Graphones, recipe: Recipe) -> None:
        super().__init__()
        self.ranges = graphones.ranges.tolist()
        self.embedding = nn.Embedding(len(self.ranges), _EMBEDDING)
        widths = [_EMBEDDING] + [2 * recipe.hidden] * (_LAYERS - 1)
        self.layers = nn.ModuleList(nn.LSTM(n, recipe.hidden, bidirectional=True) for n in widths)
        self.projection = nn.Linear(2 * recipe.hidden, 2 * recipe.head)
        # [graphone, reader, the nearest neighbours and then the bag of all, unit]
        self.context = nn.Parameter(0.05 * torch.randn(len(graphones), 2, CONTEXT + 1, recipe.head))
        self.output = nn.Parameter(0.05 * torch.randn(2, len(graphones), recipe.head))
        self.bias = nn.Parameter(torch.zeros(2, len(graphones)))
        self.dropout = recipe.dropout

    def _thinned(self, values: torch.Tensor) -> torch.Tensor:
        """Dropout with one mask for all of a word's positions."""
        return values * nn.functional.dropout(
            torch.ones_like(values[:1]), self.dropout, self.training
        )

    def forward(self, inputs: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        """The summed loss of words of one length, given as [position, word]."""
        states = self.embedding(inputs)
        for layer in self.layers:
            states = self._thinned(layer(states)[0])
        hidden = self.projection(states).chunk(2, dim=-1)
        readers = []
        for reader, order in enumerate([labels, labels.flip(0)]):
            padded = nn.functional.pad(order, (0, 0, CONTEXT, 0))
            tables = self.context[:, reader].to(states.dtype).unbind(1)
            seen = nn.functional.embedding(padded[CONTEXT - 1 : -1], tables[CONTEXT]).cumsum(0)
            for back in range(1, CONTEXT + 1):
                seen = seen + nn.functional.embedding(
                    padded[CONTEXT - back : -back], tables[back - 1]
                )
            readers.append(hidden[reader] + (seen.flip(0) if reader else seen))
        # Each input symbol has a softmax of its own, over its few graphones. Symbol 0 has none.
        symbols = inputs.flatten()
        order = symbols.argsort()
        sizes = symbols.bincount(minlength=len(self.ranges) - 1).tolist()
        units = torch.stack(readers).relu().flatten(1, 2).index_select(1, order).float()
        widths = np.diff(self.ranges).tolist()
        groups = zip(
            units.split(sizes, 1),
            labels.flatten()[order].split(sizes),
            self.output.split(widths, 1),
            self.bias.split(widths, 1),
            self.ranges,
            strict=False,
        )
        loss = units.new_zeros(())
        with torch.autocast("cpu", enabled=False):
            for group, wanted, weights, bias, first in list(groups)[1:]:
                if len(wanted):
                    logits = torch.baddbmm(bias[:, None], group, weights.transpose(1, 2))
                    loss = loss + nn.functional.cross_entropy(
                        logits.flatten(0, 1), (wanted - first).repeat(2), reduction="sum"
                    )
        return loss / 2

    def to_arrays(self) -> dict[str, np.ndarray]:
        values = {name: value.numpy() for name, value in self.state_dict().items()}
        width = self.layers[0].hidden_size
        halved = np.repeat(np.array([0.5, 0.5, 1, 0.5], np.float32), width)

        def both_ways(layer: int, name: str) -> np.ndarray:
            ways = [values[f"layers.{layer}.{name}_l0{way}"] for way in ("", "_reverse")]
            return np.stack([(weights.T * halved).T for weights in ways])

        layers = range(len(self.layers))
        entering = both_ways(0, "weight_ih")
        arrays = {
            "first_gates": np.einsum("se,wge->swg", values["embedding.weight"], entering),
            "bias": np.stack([both_ways(n, "bias_ih") + both_ways(n, "bias_hh") for n in layers]),
            "projection_bias": values["projection.bias"],
            "output_bias": values["bias"],
        }
        arrays = {name: array.astype(np.float16) for name, array in arrays.items()}
        for name in "context", "output":
            arrays |= quantised(name, values[name])
        arrays |= quantised("projection", values["projection.weight"])
        for layer in layers:
            for way, weights in enumerate(both_ways(layer, "weight_hh")):
                arrays |= quantised(f"onward{layer}.{way}", weights)
            if layer:
                arrays |= quantised(f"upward{layer}", both_ways(layer, "weight_ih"))
        return arrays


def _batches(words: Rows, size: int, rng: np.random.Generator) -> list[np.ndarray]:
    """The places of the symbols of words of one length, as [position, word]."""
    lengths = words.lengths
    batches = []
    for length in np.unique(lengths):
        starts = rng.permutation(words.starts[:-1][lengths == length])
        for part in np.array_split(starts, -(-len(starts) // size)):
            batches.append(part + np.arange(length)[:, None])
    return [batches[at] for at in rng.permutation(len(batches))]


def train_network(
    words: Rows, graphones: Graphones, recipe: Recipe, advance: Callable[[float], None]
) -> dict[str, np.ndarray]:
    """The arrays of a `Network`. `advance` is told each further share of the work that is done."""
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    network = _Network(graphones, recipe)
    optimisers = _optimisers(network, recipe)
    labels = torch.tensor(words.values).long()
    symbols = torch.tensor(graphones.inputs[words.values]).long()
    # Without the processor's help, 16-bit floats are far slower than 32-bit ones.
    halved = torch.cpu._is_avx512_bf16_supported()
    done, pending = 0.0, 0
    for _ in range(recipe.epochs):
        for batch in _batches(words, recipe.batch, rng):
            with torch.autocast("cpu", torch.bfloat16, enabled=halved):
                loss = network(symbols[batch], labels[batch])
            (loss / recipe.batch).backward()
            pending += batch.shape[1]
            if 2 * pending > recipe.batch:  # words of a rare length wait for company
                share = pending / (recipe.epochs * len(words.lengths))
                done, pending = done + share, 0
                for optimiser in optimisers:
                    optimiser.param_groups[0]["lr"] = _RATE * max(0, min(done / _WARM_UP, 1 - done))
                    optimiser.step()
                    optimiser.zero_grad()
                advance(share)
    return network.to_arrays()


def _optimisers(network: _Network, recipe: Recipe) -> list[torch.optim.Optimizer]:
    """Muon for the dense matrices, which then learn in far fewer passes; AdamW for the rest."""
    matrices: list[torch.Tensor] = []
    others: list[torch.Tensor] = []
    for name, parameter in network.named_parameters():
        dense = parameter.ndim == 2 and name.startswith(("layers", "projection"))
        (matrices if dense else others).append(parameter)
    return [
        torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=recipe.decay, fused=True),
        torch.optim.Muon(
            matrices,
            weight_decay=recipe.decay,
            momentum=0.9,
            ns_steps=3,
            adjust_lr_fn="match_rms_adamw",
        ),
    ]
