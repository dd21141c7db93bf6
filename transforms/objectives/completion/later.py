"""The stage that draws the test's holes, in the lines that later commits added."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.example import Example
from fimbeam.transforms.engine import Blob, Inputs, Output, Tally
from fimbeam.transforms.objectives.completion.library import Library
from fimbeam.transforms.objectives.completion.objective import Completion
from fimbeam.transforms.objectives.completion.source import Source
from fimbeam.transforms.objectives.sender import send_test
from fimbeam.transforms.objectives.settings import ExampleSpec
from fimbeam.transforms.staging.additions import COMMITS, Addition
from fimbeam.transforms.staging.batch import Step, run_steps
from fimbeam.transforms.staging.part import TEST_EXAMPLES
from fimbeam.transforms.tokenizers.shipping import shipped_tokenizer


@dataclass(frozen=True)
class DrawTest:
    spec: ExampleSpec
    tokenizer: Blob
    parsing: tuple[Step, ...]
    writes_text: bool
    takes, gives, activity = (COMMITS,), (TEST_EXAMPLES,), "test"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        [commits] = inputs[COMMITS]
        objective = Completion(shipped_tokenizer(self.tokenizer), self.spec)
        documents = run_steps(self.parsing, commits.versions.batch(Tally())).documents
        if examples := list(_examples({it.id: it for it in documents}, commits.additions(), objective)):
            send_test(examples, objective, self.writes_text, output)


def _examples(documents: dict[str, Document], additions: list[Addition], objective: Completion) -> Iterator[Example]:
    """Additions may name files that the grammar has rejected since."""
    own = {addition.file: addition for addition in additions if addition.file in documents}
    if not own:
        return
    sources = [Source(it, name, set(own[name].new) if name in own else None) for name, it in documents.items()]
    numbers = {name: number for number, name in enumerate(documents)}

    def numbered(names: Sequence[str]) -> list[int]:
        return [numbers[name] for name in names if name in numbers]

    imports = {numbers[name]: numbered(addition.imported) for name, addition in own.items()}
    visible = {numbers[name]: numbered(addition.near) for name, addition in own.items()}
    holes = {numbers[name]: addition.holes for name, addition in own.items()}
    for made in objective.maker.examples(Library(sources, imports, visible), holes, makes_up=False):
        example, commit = made.example, own[sources[made.draft.file].id].commit
        example.about = partial(dict, example.about(), commit=commit)
        yield example
