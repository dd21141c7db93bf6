"""A phase is a Beam job that loads its first channels from a ledger, and saves its last ones in the next."""

from collections.abc import Iterator
from typing import Any

import apache_beam as beam
import msgspec

from fimbeam.transforms import storage
from fimbeam.transforms.engine.channel import Channel
from fimbeam.transforms.engine.files import Blob
from fimbeam.transforms.engine.job import Element, Flow, Job, names, to_element, to_message, typed
from fimbeam.transforms.engine.ledger import Ledger, page_of, read_page
from fimbeam.transforms.engine.task import Workers


class Phase(Job):
    def __init__(self, pipeline: Any, workers: Workers, ledger: Ledger, next_ledger: str) -> None:
        super().__init__(workers)
        self.pipeline = pipeline
        self.ledger = ledger
        self.next_ledger = next_ledger

    def load(self, *channels: Channel[Any]) -> list[Flow]:
        tags = names(channels)
        pages = [page for tag in tags for page in self.ledger.pages.get(tag, ())]
        load = beam.FlatMap(_load, pages, self.workers).with_outputs(*tags)
        outputs = typed(self.pipeline | beam.Impulse() | f"Load {', '.join(tags)}" >> load, tags)
        return [Flow([channel], outputs[channel.name]) for channel in channels]

    def save(self, *flows: Flow) -> None:
        saved = [name for flow in flows for name in names(flow.channels)]
        _ = (
            [flow.elements for flow in (*flows, *self.tallies)]
            | "Results" >> beam.Flatten()
            | "Number pages" >> beam.Map(_paged)
            | "By page" >> beam.GroupByKey()
            | "Save pages" >> beam.Map(_save_page, self.workers)
            | "Together" >> beam.GroupByKey()
            | "Save ledger" >> beam.Map(_save, self.workers, saved, self.next_ledger)
        )


def _load(_: bytes, pages: list[Blob], workers: Workers) -> Iterator[Any]:
    for page in pages:
        with workers.at_work():
            messages = read_page(page)
        yield from (beam.TaggedOutput(message.channel, to_element(message)) for message in messages)


def _paged(element: Element) -> Element:
    return page_of(to_message(element[1])), element[1]


def _save_page(group: Any, workers: Workers) -> Element:
    ledger = Ledger()
    with workers.at_work():
        ledger.write_page(workers.work, map(to_message, group[1]))
    return "", msgspec.msgpack.encode(ledger)


def _save(group: Any, workers: Workers, channels: list[str], path: str) -> None:
    ledger = Ledger({channel: [] for channel in channels})
    for data in group[1]:
        ledger.add(msgspec.msgpack.decode(data, type=Ledger))
    with workers.at_work():
        storage.write(path, msgspec.msgpack.encode(ledger))
