"""Stages, the channels between them, their commits and counts, and how Beam runs them. It knows nothing of code."""

from fimbeam.transforms.engine.channel import Channel, Key, Message
from fimbeam.transforms.engine.files import Blob, Slice
from fimbeam.transforms.engine.memo import Memo
from fimbeam.transforms.engine.route import HASH, Route
from fimbeam.transforms.engine.stage import Inputs, Output
from fimbeam.transforms.engine.tally import Tally

# All that it takes to write a stage.
__all__ = ["HASH", "Blob", "Channel", "Inputs", "Key", "Memo", "Message", "Output", "Route", "Slice", "Tally"]
