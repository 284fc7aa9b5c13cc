"""torch's fused Adam, without its `Optimizer` class, which takes a second to import a compiler."""

from collections.abc import Iterable

import torch
from torch import Tensor
from torch.optim.adam import adam


class Adam:
    def __init__(self, parameters: Iterable[Tensor], learning_rate: float, epsilon: float) -> None:
        self._learning_rate, self._epsilon = learning_rate, epsilon
        self._states = [
            (one, torch.zeros_like(one), torch.zeros_like(one), one.new_zeros(()))
            for one in parameters
        ]

    def descend(self, loss: Tensor) -> None:
        """One step. Parameters that the loss does not depend on stay as they are."""
        found = torch.autograd.grad(loss, [state[0] for state in self._states], allow_unused=True)
        used = [
            # The fused kernel reads a gradient as if it were laid out like its parameter.
            (gradient.contiguous(), *state)
            for gradient, state in zip(found, self._states, strict=True)
            if gradient is not None
        ]
        gradients, parameters, means, squares, steps = map(list, zip(*used, strict=True))
        with torch.no_grad():
            adam(
                parameters,
                gradients,
                means,
                squares,
                [],
                steps,
                fused=True,
                lr=self._learning_rate,
                eps=self._epsilon,
                beta1=0.9,
                beta2=0.999,
                weight_decay=0,
                amsgrad=False,
                maximize=False,
            )
