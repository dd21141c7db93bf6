"""Checks that the JSON Lines spell the examples of the rows, but for those that have no text form."""

from collections import Counter

import msgspec

from fimbeam.pipeline.inspection.built import Built
from fimbeam.pipeline.inspection.examples import whole_examples
from fimbeam.pipeline.verify.findings import Findings
from fimbeam.transforms import storage
from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.dataset.formats import JSONL
from fimbeam.transforms.objectives.text_form import TextForm

_SIDES = ("text", "prompt", "completion")


def check_lines(built: Built, findings: Findings) -> None:
    text_form = TextForm(built.objective)
    for split, counts in built.manifest["counts"]["splits"].items():
        lines = 0
        for shard, *_ in built.shards(split):
            name = f"{shard.name.removeprefix('provenance/').rpartition('.')[0]}.{JSONL}"
            with findings.reading(name):
                records = map(msgspec.json.decode, storage.read(storage.join(built.folder, name)).splitlines())
                found = Counter(hash64(it["id"], *(it[side] for side in _SIDES if side in it)) for it in records)
                examples = (example for example, _ in whole_examples(enumerate(shard), built.columns))
                spelt = Counter(hash64(it.id, *texts.values()) for it in examples if (texts := text_form.texts(it)))
                if found != spelt:
                    wrong = max((found - spelt).total(), (spelt - found).total())
                    findings.fault(name, f"{wrong:,} lines are missing, or do not spell an example of {shard.name}")
                lines += found.total()
        findings.compare(f"{split}/", {"lines": lines}, {"lines": counts.get("lines", 0)})
