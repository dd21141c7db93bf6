"""The recipe's tokenizer section: the keys of all families, and each family's own."""

from dataclasses import dataclass

from fimbeam.transforms.core.settings import Positive, setting
from fimbeam.transforms.tokenize.bpe.settings import BpeSettings
from fimbeam.transforms.tokenize.commands.settings import CommandSettings
from fimbeam.transforms.tokenize.lexical.settings import LexicalSettings
from fimbeam.transforms.tokenize.tree.settings import TreeSettings


@dataclass(frozen=True, kw_only=True)
class _SharedSettings:
    name: str = setting("", "A hub name, folder or file. Without one, a tokenizer is trained on the input.")
    family: str = setting("bpe", "bpe (any Hugging Face tokenizer), wordpiece, glm, lexical or tree.")
    preset: str = setting(
        "", "The model family whose control tokens and FIM layout apply. Without one, the vocabulary decides."
    )
    roles: dict[str, str] = setting({}, 'Control tokens by role, over the preset\'s: { fim_prefix = "<PRE>" }.')
    add_sentinels: bool = setting(False, "Add the control tokens that the objective needs and the vocabulary lacks.")
    pad_multiple: Positive = setting(128, "The manifest's padded vocabulary size is a multiple of this ...")
    tensor_parallel: Positive = setting(1, "... times this.")

    def padded(self, size: int) -> int:
        multiple = self.pad_multiple * self.tensor_parallel
        return -(-size // multiple) * multiple


@dataclass(frozen=True, kw_only=True)
class TokenizerSettings(TreeSettings, LexicalSettings, CommandSettings, BpeSettings, _SharedSettings):
    """How text becomes ids."""
