"""An object store in memory, which records its requests."""

from fimbeam.transforms import storage
from fimbeam.transforms.storage.base import Entry, split


class MemoryStore:
    deletions_per_request = 10

    def __init__(self):
        self.objects, self.requests = {}, []

    def get(self, path, offset, length):
        self.requests.append(("get", offset, length))
        return self._data(path)[offset:][: length if length > 0 else None]

    def put(self, path, data):
        self.objects[path] = data

    def copy(self, source, target):
        self.objects[target] = self._data(source)

    def delete(self, paths):
        self.requests.append(("delete", len(paths)))
        for path in paths:
            self.objects.pop(path, None)

    def entry(self, path):
        return Entry(path, len(data := self._data(path)), str(hash(data)))

    def walk(self, prefix):
        self.requests.append(("walk", prefix))
        found = self.objects.copy().items()
        return (Entry(path, len(data), str(hash(data))) for path, data in found if path.startswith(prefix))

    def children(self, prefix):
        below = (path.removeprefix(prefix).partition("/") for path in self.objects.copy() if path.startswith(prefix))
        return (split(prefix)[1] + name + slash for name, slash, _ in below)

    def _data(self, path):
        if (data := self.objects.get(path)) is None:
            raise FileNotFoundError(path)
        return data


def install(monkeypatch):
    """It answers for s3://, in this process."""
    monkeypatch.setattr(storage, "_stores", {})
    memory = MemoryStore()
    monkeypatch.setattr(storage, "_connect", lambda *_: memory)
    return memory
