"""The graph's own tasks, from scrubbing on, run on one part without Beam and without deduplication."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from fimbeam.pipeline.plan import Plan
from fimbeam.pipeline.request import Request
from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.settings import KIB
from fimbeam.transforms.engine.slices import Slice
from fimbeam.transforms.engine.tally import Tally
from fimbeam.transforms.engine.task import Output, Task, run_task, store
from fimbeam.transforms.filter.curate import Batch, apply_grammars, apply_scrub, stage
from fimbeam.transforms.objectives.encode import Encode
from fimbeam.transforms.objectives.examples import load_objective
from fimbeam.transforms.objectives.fitting import TrainTokenizer
from fimbeam.transforms.write.tasks import WriteShards


class Rehearsal:
    def __init__(self, request: Request, work: str) -> None:
        tokenizer = store(work, request.tokenizer.pack()) if request.tokenizer else ""
        recipe = request.recipe.updated({"repo.mode": "file"})
        self.plan = Plan(recipe, "", work, "", input_weights=request.input_weights, tokenizer=tokenizer)
        self.spilt: set[tuple[str, int, int]] = set()
        self._slices: list[Slice] = []

    def run(self, documents: list[Document]) -> None:
        plan, recipe = self.plan, self.plan.recipe
        # What loads once in a process must not be timed with the sample, or it would be scaled up with it.
        starts = {document.language: replace(document, text=document.text[:KIB]) for document in documents}
        self._curate(Batch(list(starts.values())), Output(plan.work, "start"))
        self._curate(Batch(documents), output := Output(plan.work, "sample"))
        self._keep(output.finish().slices, output.tally)
        if not plan.staged_files:
            return
        self._step(plan.assign(), ["part"])
        if plan.trains:
            self._step(TrainTokenizer(recipe), ["sample"])
            (plan.tokenizer,) = plan.tally.samples.get("tokenizer", [""])
        if plan.tokenizer:
            tokenizer = load_objective(recipe, plan.tokenizer).tokenizer
            tokenizer.audit("x")
            if tokenizer.cuts_text:
                tokenizer.encode_with_ends("x")
        self._step(Encode(recipe, plan.tokenizer, routes := plan.shard_routes()), ["part"])
        self._step(WriteShards(plan.row_format()), routes)

    def _curate(self, batch: Batch, output: Output) -> None:
        apply_scrub(batch, output.tally, self.plan.recipe)
        apply_grammars(batch, output.tally, self.plan.recipe, self.plan.outlines)
        stage(batch, self.plan.recipe, output.name, output)

    def _step(self, task: Task, kinds: Iterable[str]) -> None:
        starts, groups = tuple(f"{kind}/" for kind in kinds), defaultdict(list)
        for piece in self._slices:
            groups[piece.key].append(piece)
        self._slices = [piece for piece in self._slices if not piece.key.startswith(starts)]
        for key, group in groups.items():
            if key.startswith(starts):
                result = run_task(task, self.plan.work, group)
                self._keep(result.slices, result.tally)

    def _keep(self, slices: list[Slice], tally: Tally) -> None:
        self._slices += slices
        self.spilt |= {(piece.file, piece.offset, piece.length) for piece in slices}
        self.plan.tally.add(tally)
