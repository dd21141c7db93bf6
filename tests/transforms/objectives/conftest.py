import pytest

from fimbeam.pipeline import Recipe
from fimbeam.transforms import Document
from fimbeam.transforms.filter.grammar.judge import judge
from fimbeam.transforms.objectives.base import objective_class
from fimbeam.transforms.objectives.encode import examples_of
from fimbeam.transforms.staging.batch import Batch
from fimbeam.transforms.tokenizers.families import create_tokenizer


class Maker:
    """An objective on a tokenizer that has been given whatever it needs."""

    def __init__(self, tokenizer, settings):
        self.recipe = Recipe().updated({"tokenizer.name": tokenizer} | settings)
        spec = self.recipe.example_spec
        kind = objective_class(spec)
        self.tokenizer = create_tokenizer(self.recipe.tokenizer)[0]
        needs = kind.needs(spec, self.tokenizer)
        if missing := {role: token for role, token in needs.items() if role not in self.tokenizer.roles}:
            self.tokenizer = self.tokenizer.extended(missing)
        self.objective = kind(self.tokenizer, spec)

    def __call__(self, text, path="a.py", parse=False, copies=1, **fields):
        document = Document("repo", path, text, **{"language": "python"} | fields)
        if parse:
            (document,) = judge(Batch([document]), self.recipe.grammar, True)
        self.skipped = []
        return list(examples_of(document, document.id, copies, self.objective, self.skipped))

    def text_of(self, examples):
        return "".join(text for example in examples for text in self.objective.texts(example))


@pytest.fixture(scope="session")
def maker(toy_tokenizer):
    return lambda settings, tokenizer=toy_tokenizer: Maker(str(tokenizer), settings)
