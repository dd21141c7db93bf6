"""The recipe's repo section."""

from dataclasses import dataclass
from typing import Literal

from fimbeam.transforms.core.settings import Share, setting


@dataclass(frozen=True, kw_only=True)
class RepoSettings:
    """Several files of a repository in one example, for the fim and causal objectives."""

    mode: Literal["file", "repository", "cross_file"] = setting(
        "file",
        "file keeps files apart, repository lays a repo's files out together, "
        "and cross_file puts before each file those that it imports.",
    )
    order: Literal["dependencies", "path", "random"] = setting(
        "dependencies", "The order of a repo's files. With dependencies, a file follows what it imports."
    )
    template: Literal["preset", "starcoder2", "qwen", "deepseek", "codegemma", "starcoder"] = setting(
        "preset", 'starcoder2, qwen, deepseek, codegemma or starcoder; "preset" is the tokenizer\'s own, or starcoder2.'
    )
    metadata_rate: Share | Literal["preset"] = setting(
        "preset", 'The share of the examples that name the repo and paths; "preset" is the template\'s published one.'
    )
    fim_share: Share | Literal["preset"] = setting(
        "preset",
        'The share of the examples that fim.rate applies to; "preset" is 1, or 0.5 for starcoder2 repositories.',
    )

    @property
    def reads_imports(self) -> bool:
        return self.mode == "cross_file" or self.order == "dependencies"
