"""What one Beam job hands to the next: the messages that it saved, in a few files for each channel, and its tally."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import msgspec

from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.engine.channel import Channel, Message
from fimbeam.transforms.engine.files import Blob
from fimbeam.transforms.engine.tally import Tally

T = TypeVar("T")
TALLIES = Channel("tallies", Tally)
_PAGES = 64


@dataclass
class Ledger:
    pages: dict[str, list[Blob]] = field(default_factory=dict)
    tally: Tally = field(default_factory=Tally)

    def write_page(self, work: str, messages: Iterable[Message]) -> None:
        """Adds the messages. Tallies are added up, and the others stored."""
        by_channel: dict[str, list[Message]] = {}
        for message in messages:
            if message.channel == TALLIES.name:
                self.tally.add(TALLIES.value(message))
            else:
                by_channel.setdefault(message.channel, []).append(message)
        for channel, page in by_channel.items():
            self.pages.setdefault(channel, []).append(Blob.of(msgspec.msgpack.encode(sorted(page)), work))

    def add(self, other: "Ledger") -> None:
        for channel, pages in other.pages.items():
            self.pages.setdefault(channel, []).extend(pages)
        self.tally.add(other.tally)

    def messages(self, channel: Channel[Any]) -> list[Message]:
        return [message for page in self.pages.get(channel.name, ()) for message in read_page(page)]

    def values(self, channel: Channel[T]) -> list[T]:
        return list(map(channel.value, self.messages(channel)))


def page_of(message: Message) -> str:
    return f"{message.channel} {hash64(*message.key) % _PAGES}"


def read_page(page: Blob) -> list[Message]:
    return msgspec.msgpack.decode(page.read(), type=list[Message])
