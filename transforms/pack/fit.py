"""Best-fit-decreasing packing (Ding et al. 2024, arXiv 2404.10830)."""

from bisect import bisect_left, insort

import numpy as np
from numpy.typing import NDArray


def best_fit(lengths: NDArray[np.int32], capacity: int) -> NDArray[np.int64]:
    """Each example's row, which is named by the position of its longest example.

    The examples come shuffled, so rows in the order of their names are shuffled too.
    """
    rows = np.empty(len(lengths), np.int64)
    rooms: list[int] = []
    rows_by_room: dict[int, list[int]] = {}
    order = np.argsort(-lengths, kind="stable")
    for index, length in zip(order.tolist(), lengths[order].tolist(), strict=True):
        place = bisect_left(rooms, length)
        if place == len(rooms):
            row, room = index, capacity
        else:
            room = rooms[place]
            row = rows_by_room[room].pop()
            if not rows_by_room[room]:
                del rooms[place], rows_by_room[room]
        rows[index] = row
        if (room := room - length) not in rows_by_room:
            insort(rooms, room)
        rows_by_room.setdefault(room, []).append(row)
    return rows
