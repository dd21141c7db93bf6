"""The Beam adapter. A channel is a `PCollection`, and a stage is a `GroupByKey` and a `ParDo`."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import apache_beam as beam
import msgspec
from apache_beam.transforms.window import GlobalWindows

from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.engine.channel import Channel, Message
from fimbeam.transforms.engine.files import Slice
from fimbeam.transforms.engine.ledger import TALLIES
from fimbeam.transforms.engine.route import Route
from fimbeam.transforms.engine.stage import Channels, Relay, Stage
from fimbeam.transforms.engine.task import Task, Workers

Element = tuple[str, bytes]
"""A message under its key. Every runner has coders of its own for these types."""


def to_element(message: Message) -> Element:
    return "/".join(map(str, message.key)), msgspec.msgpack.encode(message)


def to_message(data: bytes) -> Message:
    return msgspec.msgpack.decode(data, type=Message)


def tagged(message: Message) -> Any:
    return beam.TaggedOutput(message.channel, to_element(message))


class Flow(NamedTuple):
    """A channel's messages, at one place in the graph."""

    channel: Channel[Any]
    elements: Any


def flows_of(outputs: Any, channels: Channels) -> list[Flow]:
    """The outputs of a `ParDo` that tags each message with its channel."""
    for channel in channels:
        outputs[channel.name].element_type = beam.typehints.KV[str, bytes]
    return [Flow(channel, outputs[channel.name]) for channel in channels]


class RunStage(beam.DoFn):
    """A stage holds only the description of what is large, such as a tokenizer, and builds it on first use."""

    def __init__(self, stage: Stage, workers: Workers) -> None:
        self.stage = stage
        self.workers = workers

    def display_data(self) -> dict[str, str]:
        channels = {"takes": self.stage.takes, "gives": self.stage.gives}
        return {side: ", ".join(channel.name for channel in listed) for side, listed in channels.items()}

    def start_bundle(self) -> None:
        self._waiting: list[Task] = []

    def process(self, group: Any) -> Iterator[Any]:
        task = list(map(to_message, group[1]))
        if self.workers.schedules:
            self._waiting.append(task)
        else:
            yield from map(tagged, self._run([task]))

    def finish_bundle(self) -> Iterator[Any]:
        for message in self._run(self._waiting) if self._waiting else ():
            yield beam.TaggedOutput(message.channel, GlobalWindows.windowed_value(to_element(message)))

    def _run(self, tasks: list[Task]) -> Iterator[Message]:
        for result in self.workers.run(self.stage, tasks):
            yield from result.messages
            yield TALLIES.message(result.key, result.tally)


class Job:
    def __init__(self, workers: Workers) -> None:
        self.workers = workers
        self.tallies: list[Flow] = []

    def run(self, stage: Stage, *flows: Flow, by: Iterable[Route] = (), label: str = "") -> list[Flow]:
        """Runs a task for each key, and gives the stage's channels. `by` has the routes on which rows arrive."""
        label = label or type(stage).__name__
        if strays := {flow.channel.name for flow in flows} - {channel.name for channel in stage.takes}:
            raise TypeError(f"{label} does not take {', '.join(sorted(strays))}.")
        routes = {route.name: route for route in by}
        for number in range(1, max((route.passes for route in routes.values()), default=1)):
            tables = [flow for flow in flows if flow.channel.kind is Slice]
            channels = tuple(dict.fromkeys(flow.channel for flow in tables))
            relayed = self.run(Relay(channels, channels, routes), *tables, label=f"Shuffle {number} for {label}")
            flows = (*relayed, *(flow for flow in flows if flow.channel.kind is not Slice))
        channels = (*stage.gives, TALLIES)
        inputs = tuple(flow.elements for flow in flows)
        outputs = inputs | label >> _Run(RunStage(stage, self.workers), channels)
        *given, tallies = flows_of(outputs, channels)
        self.tallies.append(tallies)
        return given

    def route(self, flow: Flow, route: Route) -> Flow:
        """Sends each message to the bucket that rows reach with the hash of its key's name."""
        return Flow(flow.channel, flow.elements | f"Route {flow.channel.name}" >> beam.Map(_routed, route))


class _Run(beam.PTransform):
    def __init__(self, run_stage: RunStage, channels: Channels) -> None:
        super().__init__()
        self.run_stage = run_stage
        self.tags = [channel.name for channel in channels]

    def expand(self, inputs: Any) -> Any:
        joined = inputs[0] if len(inputs) == 1 else inputs | beam.Flatten()
        run = beam.ParDo(self.run_stage).with_outputs(*self.tags, main="_")
        return joined | "Group" >> beam.GroupByKey() | type(self.run_stage.stage).__name__ >> run


def _routed(element: Element, route: Route) -> Element:
    message = to_message(element[1])
    return to_element(message._replace(key=route.key_of(hash64(message.key.name))))
