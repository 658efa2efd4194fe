"""The neural head in PyTorch, and one step of its training. `acoustics/neural.py` runs it."""

from collections.abc import Mapping

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from angie.acoustics.encoder import FEATURES, STRIDE
from angie.acoustics.neural import HIDDEN, SPACINGS, WIDTH
from angie.training.acoustics.batches import UNLABELLED, Batch
from angie.training.acoustics.features import CODES_PER_DEVIATION
from angie.training.acoustics.labelling import STATES
from angie.training.acoustics.sequence_loss import sequence_loss

FEATURE_DROPOUT, HIDDEN_DROPOUT = 0.15, 0.1
WEIGHT_DECAY = 0.1
FINE_WEIGHT = 0.25  # of the fine output's cross-entropy, beside the sequence loss
SCORE_PENALTY = 5e-5  # keeps the coarse scores of unlikely phones from drifting
MASK_OFFSETS = 1009


class Dropout:
    """Cuts each mask out of one long random one, since drawing them would take half the time."""

    def __init__(self, share: float, size: int, kind: torch.dtype, gain: float = 1.0) -> None:
        kept = torch.rand(size + MASK_OFFSETS * 64, generator=torch.Generator().manual_seed(0))
        self._mask = ((kept > share) * (gain / (1 - share))).to(kind)

    def __call__(self, values: Tensor, rng: Generator) -> Tensor:
        start = int(rng.integers(MASK_OFFSETS * 64))
        return values * self._mask[start : start + values.numel()].view_as(values)


class Head(nn.Module):
    def __init__(self, phones: int, batch_frames: int) -> None:
        super().__init__()
        self.entry = nn.Linear(FEATURES, WIDTH)
        self.expand = nn.ModuleList(nn.Linear(3 * WIDTH, HIDDEN) for _ in SPACINGS)
        self.shrink = nn.ModuleList(nn.Linear(HIDDEN, WIDTH) for _ in SPACINGS)
        self.coarse = nn.Linear(WIDTH, phones + 1)
        self.fine = nn.Linear(WIDTH, STRIDE * phones * STATES)
        # bfloat16 is several times faster where the processor has it, and far slower elsewhere.
        self._kind = kind = (
            torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32
        )
        gain = 1 / CODES_PER_DEVIATION
        self._drop_features = Dropout(FEATURE_DROPOUT, batch_frames * FEATURES, kind, gain)
        self._drop_hidden = Dropout(HIDDEN_DROPOUT, batch_frames * HIDDEN, kind)

    def forward(self, batch: Batch, rng: Generator) -> tuple[Tensor, Tensor]:
        """The coarse scores [frame, phone], and the fine ones [STRIDE * frame, unit]."""
        codes = torch.from_numpy(batch.codes).to(self._kind)
        present = torch.from_numpy(batch.units[:, :1] != UNLABELLED).to(self._kind)
        with torch.autocast("cpu", enabled=self._kind == torch.bfloat16):
            state = self.entry(self._drop_features(codes, rng))
            for expand, shrink, spacing in zip(self.expand, self.shrink, SPACINGS, strict=True):
                taps = _Taps.apply(functional.layer_norm(state, [WIDTH]) * present, spacing)
                state = state + shrink(self._drop_hidden(expand(taps).relu_(), rng))
            state = functional.layer_norm(state, [WIDTH])
            return self.coarse(state).float(), self.fine(state).view(
                STRIDE * len(state), -1
            ).float()


class _Taps(torch.autograd.Function):
    """Each frame between its neighbours. Autograd's own slices would copy three times as much."""

    @staticmethod
    def forward(context, values: Tensor, spacing: int) -> Tensor:  # type: ignore[no-untyped-def]
        context.spacing = spacing
        taps = values.new_empty(len(values), 3, WIDTH)
        taps[:spacing, 0] = taps[-spacing:, 2] = 0
        taps[spacing:, 0], taps[:, 1], taps[:-spacing, 2] = (
            values[:-spacing],
            values,
            values[spacing:],
        )
        return taps.view(len(values), -1)

    @staticmethod
    def backward(context, gradient: Tensor) -> tuple[Tensor, None]:  # type: ignore[no-untyped-def]
        spacing, taps = context.spacing, gradient.view(-1, 3, WIDTH)
        summed = taps[:, 1].clone()
        summed[:-spacing] += taps[spacing:, 0]
        summed[spacing:] += taps[:-spacing, 2]
        return summed, None


class Learner:
    """A head with its optimisers. Muon, on the hidden layers, needs far fewer steps than Adam."""

    def __init__(self, transitions: np.ndarray, batch_frames: int) -> None:
        torch.manual_seed(0)
        self.head, self._transitions = Head(len(transitions) // 2, batch_frames), transitions
        hidden = [layer.weight for layer in (self.head.entry, *self.head.expand, *self.head.shrink)]
        others = [each for each in self.head.parameters() if all(each is not own for own in hidden)]
        self._optimisers = (
            torch.optim.Muon(hidden, weight_decay=WEIGHT_DECAY, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.0),
        )

    def learn(self, batch: Batch, rate: float, rng: Generator) -> np.ndarray:
        """One step. Returns the sequence loss and the fine cross-entropy, for each frame."""
        coarse, fine = self.head(batch, rng)
        scores, size = coarse.detach().numpy(), len(batch.codes)
        gradient, loss = 2 * SCORE_PENALTY * scores, 0.0
        for piece in batch.pieces:
            kinds = batch.units[piece, 0] // STATES
            own_loss, own_gradient = sequence_loss(scores[piece], kinds, self._transitions)
            gradient[piece] += own_gradient
            loss += own_loss
        units = np.where(batch.units == UNLABELLED, UNLABELLED, batch.units % fine.shape[1])
        targets = torch.from_numpy(units).view(-1)
        entropy = functional.cross_entropy(fine, targets, ignore_index=UNLABELLED)
        ((coarse * torch.from_numpy(gradient)).sum() / size + FINE_WEIGHT * entropy).backward()
        for optimiser in self._optimisers:
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
            optimiser.zero_grad()
        return np.array([loss / (batch.units[:, 0] != UNLABELLED).sum(), entropy.item()])

    def weights(self) -> dict[str, np.ndarray]:
        return {name: value.numpy().copy() for name, value in self.head.state_dict().items()}

    def checkpoint(self) -> dict[str, np.ndarray]:
        """The weights, and the optimisers' state under `weight/slot`."""
        slots = {
            f"{name}/{slot}": value.numpy()
            for name, parameter in self.head.named_parameters()
            for optimiser in self._optimisers
            for slot, value in optimiser.state.get(parameter, {}).items()
        }
        return self.weights() | slots

    def restore(self, arrays: Mapping[str, np.ndarray]) -> None:
        parameters = dict(self.head.named_parameters())
        self.head.load_state_dict({name: torch.tensor(arrays[name]) for name in parameters})
        for key, value in arrays.items():
            name, _, slot = key.partition("/")
            for optimiser in self._optimisers if slot else ():
                if any(parameters[name] is own for own in optimiser.param_groups[0]["params"]):
                    optimiser.state[parameters[name]][slot] = torch.tensor(value)
