"""gigatoken, a much faster way to the reference's ids, used only where it is known to give them."""

import threading
from typing import TYPE_CHECKING

import numpy as np

from fimbeam.transforms.core.example import Ids
from fimbeam.transforms.tokenizers.bpe.adapters import Adapter, adapt
from fimbeam.transforms.tokenizers.bpe.definition import Definition
from fimbeam.transforms.tokenizers.bpe.reference import NOT_FAILURES, Reference
from fimbeam.transforms.tokenizers.bpe.surface import Surface

if TYPE_CHECKING:
    import gigatoken

PROBE = (
    "def größe(x1,\ty_2=0x7F, *z):  # It's WE'LL don't ’em\r\n\n\n"
    '        return  12345 + 6.5e-7 >= f"{x}\\n"  \n \t\n\t\t9 \x0c\x0b\x1c !=  _a  ("/usr/bin");\n'
    "// 尺寸，한국어 → “é” Ünï ü Ελλ мир 😀\u00a0\u2003x\u3000\u3000y\n"
    f"{' ' * 37}camelCaseHTTPServer->{{}}[]<b></s> <|endoftext|> <PRE>{'=' * 21}\n   "
)


class Engine:
    def __init__(self, surface: Surface, adapter: Adapter) -> None:
        self._surface = surface
        self._adapter = adapter
        self._lock = threading.Lock()
        self._backend: gigatoken.Tokenizer | None = None
        self._seen = 0
        self._refused = False

    def encode(self, text: str, continuation: bool) -> Ids | None:
        """None where the text is one for the reference."""
        adapter = self._adapter
        if self._refused or self._surface.changes(text):
            return None
        text = " " + text if self._surface.leads(text, continuation) else text
        if (prepared := adapter.prepare(text)) is None or (ids := self._run(prepared)) is None:
            return None
        if prepared is not text:
            ids = ids.compress(ids != adapter.separator)
        return None if adapter.lacks_bytes and ids.max(initial=0) >= adapter.limit else ids

    def _run(self, text: str) -> Ids | None:
        with self._lock:
            try:
                if self._backend is None or self._seen > self._adapter.renewal:
                    self._backend, self._seen = None, 0
                    # Here, so that what only decodes never loads it.
                    import gigatoken

                    self._backend = gigatoken.Tokenizer.from_json(self._adapter.definition.to_json())
                self._seen += len(text)
                return self._backend.encode(text).view(np.int32)
            except (*NOT_FAILURES, ImportError):
                raise
            except BaseException:
                # A definition that was refused will be refused again. A panic may have left the cache half written.
                self._refused, self._backend = self._backend is None, None
                return None


def _engine(surface: Surface) -> Engine | None:
    adapter = None if surface.leads_everywhere else adapt(surface.definition.continued)
    return Engine(surface, adapter) if adapter else None


def find_engine(surface: Surface, narrow: Definition) -> Engine | None:
    """The fast engine, if it gives the reference's ids for the probe.

    That is tried with `narrow`, the definition cut down to the probe's pieces, which both engines load at once.
    """
    engine = _engine(Surface(narrow))
    if engine is None:
        return None
    reference = Reference(narrow)
    added = [f"{token.content}a {token.content * 2} b" for token in narrow.added_tokens[:64]]
    results = [(text, engine.encode(text, continuation=False)) for text in (PROBE, *PROBE.splitlines(True), *added)]
    agree = [np.array_equal(ids, reference.encode(text)) for text, ids in results if ids is not None]
    return _engine(surface) if agree and all(agree) else None
