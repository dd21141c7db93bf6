"""Channels join the stages. Their messages are small: bulk data lies in work files, to which a message refers."""

from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

import msgspec

T = TypeVar("T")


class Key(NamedTuple):
    """All messages with one key go to one task."""

    name: str
    bucket: int = 0
    lane: int = 0


class Message(NamedTuple):
    channel: str
    key: Key
    value: bytes
    size: int
    """The bytes of work that it stands for, for progress and scheduling."""


@dataclass(frozen=True)
class Channel(Generic[T]):
    name: str
    kind: type[T]
    """Of its values: any type that msgspec can encode, whose `repr` shows its content and not where that lies."""

    def message(self, key: Key, value: T) -> Message:
        return Message(self.name, key, msgspec.msgpack.encode(value), getattr(value, "size", 0))

    def value(self, message: Message) -> T:
        return msgspec.msgpack.decode(message.value, type=self.kind)
