"""The Beam adapter. A channel is a `PCollection`, and a stage is a `GroupByKey` and a `ParDo`."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import apache_beam as beam
import msgspec
from apache_beam.transforms.window import GlobalWindows

from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.engine.channel import Message
from fimbeam.transforms.engine.files import Slice
from fimbeam.transforms.engine.ledger import TALLIES
from fimbeam.transforms.engine.route import Route
from fimbeam.transforms.engine.stage import Channels, Relay, Stage
from fimbeam.transforms.engine.task import Task, Workers

_JOINED = "joined"
Element = tuple[str, bytes]
"""A message under its key. Every runner has coders of its own for these types."""


def to_element(message: Message) -> Element:
    return "/".join(map(str, message.key)), msgspec.msgpack.encode(message)


def to_message(data: bytes) -> Message:
    return msgspec.msgpack.decode(data, type=Message)


class Flow(NamedTuple):
    """The messages of a channel, or of several joined ones, at one place in the graph."""

    channels: Channels
    elements: Any


class RunStage(beam.DoFn):
    """A stage holds only the description of what is large, such as a tokenizer, and builds it on first use."""

    def __init__(self, stage: Stage, workers: Workers, joined: bool = False) -> None:
        self.stage = stage
        self.workers = workers
        self.joined = joined

    def display_data(self) -> dict[str, str]:
        return {"takes": ", ".join(names(self.stage.takes)), "gives": ", ".join(names(self.stage.gives))}

    def start_bundle(self) -> None:
        self._waiting: list[Task] = []

    def process(self, group: Any) -> Iterator[Any]:
        messages, taken = list(map(to_message, group[1])), names(self.stage.takes)
        given = [message for message in messages if message.channel not in taken]
        if task := [message for message in messages if message.channel in taken]:
            self._waiting.append(task)
        if not self.workers.schedules:
            given += self._run_waiting()
        for message in given:
            yield beam.TaggedOutput(self._tag(message), to_element(message))

    def finish_bundle(self) -> Iterator[Any]:
        for message in self._run_waiting():
            yield beam.TaggedOutput(self._tag(message), GlobalWindows.windowed_value(to_element(message)))

    def _run_waiting(self) -> Iterator[Message]:
        tasks, self._waiting = self._waiting, []
        for result in self.workers.run(self.stage, tasks) if tasks else ():
            yield from result.messages
            yield TALLIES.message(result.key, result.tally)

    def _tag(self, message: Message) -> str:
        return _JOINED if self.joined else message.channel


class Job:
    def __init__(self, workers: Workers) -> None:
        self.workers = workers
        self.tallies: list[Flow] = []

    def run(self, stage: Stage, *flows: Flow, by: Iterable[Route] = ()) -> list[Flow]:
        """Runs a task for each key, and gives the stage's channels. `by` has the routes on which rows arrive."""
        label = type(stage).__name__
        if strays := {name for flow in flows for name in names(flow.channels)} - {*names(stage.takes), TALLIES.name}:
            raise TypeError(f"{label} does not take {', '.join(sorted(strays))}.")
        outputs = self._arrived(flows, by, label) | label >> _Run(RunStage(stage, self.workers))
        self.tallies.append(Flow([TALLIES], outputs[TALLIES.name]))
        return [Flow([channel], outputs[channel.name]) for channel in stage.gives]

    def run_joined(self, stage: Stage, *flows: Flow, by: Iterable[Route] = (), label: str = "") -> Flow:
        """`run`, for a long chain of stages. One flow has all that it gives, and all that it does not take.

        Flink reserves memory for every link between two stages, and so fails on a job that has too many.
        """
        label = label or type(stage).__name__
        outputs = self._arrived(flows, by, label) | label >> _Run(RunStage(stage, self.workers, joined=True))
        passing = [channel for flow in flows for channel in flow.channels if channel not in stage.takes]
        return Flow(list(dict.fromkeys([*passing, *stage.gives])), outputs[_JOINED])

    def route(self, flow: Flow, route: Route) -> Flow:
        """Sends each message to the bucket that rows reach with the hash of its key's name."""
        return Flow(flow.channels, flow.elements | f"Route {route.name}" >> beam.Map(_routed, route))

    def _arrived(self, flows: Sequence[Flow], by: Iterable[Route], label: str) -> tuple[Any, ...]:
        """The flows' elements, after all passes of the shuffle but the last."""
        routes = {route.name: route for route in by}
        for number in range(1, max((route.passes for route in routes.values()), default=1)):
            channels = dict.fromkeys(channel for flow in flows for channel in flow.channels)
            tables = [channel for channel in channels if channel.kind is Slice]
            flows = [self.run_joined(Relay(tables, tables, routes), *flows, label=f"Shuffle {number} for {label}")]
        return tuple(flow.elements for flow in flows)


class _Run(beam.PTransform):
    def __init__(self, run_stage: RunStage) -> None:
        super().__init__()
        self.run_stage = run_stage

    def expand(self, inputs: Any) -> Any:
        stage = self.run_stage.stage
        tags = [_JOINED] if self.run_stage.joined else names([*stage.gives, TALLIES])
        grouped = (inputs[0] if len(inputs) == 1 else inputs | beam.Flatten()) | "Group" >> beam.GroupByKey()
        return typed(grouped | type(stage).__name__ >> beam.ParDo(self.run_stage).with_outputs(*tags), tags)


def names(channels: Channels) -> list[str]:
    return [channel.name for channel in channels]


def typed(outputs: Any, tags: list[str]) -> dict[str, Any]:
    """A `ParDo`'s outputs by tag. Beam gives tagged ones no type, and they could not be joined with others."""
    for tag in tags:
        outputs[tag].element_type = beam.typehints.KV[str, bytes]
    return {tag: outputs[tag] for tag in tags}


def _routed(element: Element, route: Route) -> Element:
    message = to_message(element[1])
    return to_element(message._replace(key=route.key_of(hash64(message.key.name))))
