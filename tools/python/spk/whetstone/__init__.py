"""Trains PyTorch models whose activations sharpen into spikes, and exports them as bricks.

The method is Whetstone (Severa et al., 2019). docs/learning.md is the manual.
"""

from .folding import convert
from .layers import Activation, Vote
from .network import SpikingNetwork
from .sharpening import AdaptiveSharpener, ScheduledSharpener, Sharpener
from .tracing import ConversionError
from .training import fit

__all__ = [
    "Activation",
    "AdaptiveSharpener",
    "ConversionError",
    "ScheduledSharpener",
    "Sharpener",
    "SpikingNetwork",
    "Vote",
    "convert",
    "fit",
]
