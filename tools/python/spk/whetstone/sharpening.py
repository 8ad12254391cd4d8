"""When to narrow which activation. Both policies work from the first layer to the last."""

import math
from abc import ABC, abstractmethod
from typing import Any

from torch import nn

from .tracing import activations


class Sharpener(ABC):
    """Call `step` after each epoch, until `done`. The first `warm_up` epochs sharpen nothing."""

    def __init__(self, model: nn.Module, warm_up: int) -> None:
        if warm_up < 1:
            raise ValueError(f"warm_up must be 1 or more, not {warm_up}")
        self.layers = activations(model)
        if not self.layers:
            raise ValueError("the model has no whetstone.Activation to sharpen")
        self.warm_up = warm_up
        self.epoch = 0

    @abstractmethod
    def step(self, loss: float) -> None:
        """Sets the sharpness for the next epoch, given the mean loss of the last."""

    @property
    @abstractmethod
    def progress(self) -> float:
        """From 0 to 1, which it reaches after an epoch in which every layer was sharp."""

    @property
    def done(self) -> bool:
        return self.progress >= 1

    def state_dict(self) -> dict[str, Any]:
        """For checkpoints. The sharpness itself is in the model's state."""
        return {name: value for name, value in vars(self).items() if name != "layers"}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        vars(self).update(state)


class ScheduledSharpener(Sharpener):
    """Sharpens each layer in `duration` equal steps, and then lets `pause` more epochs pass."""

    def __init__(
        self, model: nn.Module, warm_up: int = 10, duration: int = 5, pause: int = 0
    ) -> None:
        super().__init__(model, warm_up)
        if duration < 1 or pause < 0:
            raise ValueError("duration must be 1 or more, and pause 0 or more")
        self.duration = duration
        self.pause = pause

    @property
    def epochs(self) -> int:
        """How many the whole schedule takes."""
        return self.warm_up + len(self.layers) * (self.duration + self.pause)

    @property
    def progress(self) -> float:
        return min(1, self.epoch / self.epochs)

    def step(self, loss: float = math.nan) -> None:
        self.epoch += 1
        for index, layer in enumerate(self.layers):
            steps = self.epoch + 1 - self.warm_up - index * (self.duration + self.pause)
            if steps > 0:
                layer.sharpness = min(1, steps / self.duration)


class AdaptiveSharpener(Sharpener):
    """Sharpens by `rate` an epoch, and by `final_rate` once a layer is three quarters done.

    It pauses when a step raises the loss by more than the fraction `rise`. It goes on once the loss
    is back within that, or has not fallen by the fraction `gain` for `patience` epochs.
    """

    def __init__(
        self,
        model: nn.Module,
        warm_up: int = 10,
        rate: float = 0.25,
        final_rate: float = 0.126,
        rise: float = 0.15,
        gain: float = 0.01,
        patience: int = 1,
    ) -> None:
        super().__init__(model, warm_up)
        if not (min(rate, final_rate, gain, patience) > 0 and rise >= 0):
            raise ValueError("the rates, gain and patience must be above 0, and rise 0 or more")
        self.rate, self.final_rate = rate, final_rate
        self.rise, self.gain, self.patience = rise, gain, patience
        self._tolerated = math.inf
        self._best = math.inf
        self._stalled = 0
        self._finished = False

    @property
    def progress(self) -> float:
        if self._finished:
            return 1
        # In epochs, as if there were no pause.
        each = 0.75 / self.rate + 0.25 / self.final_rate
        sharpened = each * sum(layer.sharpness for layer in self.layers)
        passed = min(self.epoch, self.warm_up - 1) + sharpened
        return passed / (self.warm_up + each * len(self.layers))

    def step(self, loss: float) -> None:
        loss = float(loss)
        if not math.isfinite(loss):
            raise ValueError(f"the loss is {loss}: training has diverged")
        self.epoch += 1
        if self.epoch < self.warm_up or self._is_recovering(loss):
            return
        layer = next((layer for layer in self.layers if layer.sharpness < 1), None)
        if layer is None:
            self._finished = True
            return
        rate = self.rate if layer.sharpness < 0.75 else self.final_rate
        layer.sharpness = min(1, round(layer.sharpness + rate, 6))
        self._tolerated = loss + self.rise * abs(loss)
        self._best = math.inf

    def _is_recovering(self, loss: float) -> bool:
        if loss + self.gain * abs(loss) < self._best:
            self._best, self._stalled = loss, 0
        else:
            self._stalled += 1
        return loss > self._tolerated and self._stalled < self.patience
