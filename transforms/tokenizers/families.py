"""Finds, saves and loads a tokenizer of any family."""

import json
import pkgutil
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.tokenizers.base import Tokenizer
from fimbeam.transforms.tokenizers.hub import download, hub_model
from fimbeam.transforms.tokenizers.presets import named_preset
from fimbeam.transforms.tokenizers.settings import TokenizerSettings

# Named, not imported, so that a run pays only for its own family's libraries.
FAMILIES = {
    "bpe": "bpe.tokenizer:BpeTokenizer",
    "wordpiece": "wordpiece_glm.wordpiece:WordPieceTokenizer",
    "glm": "wordpiece_glm.glm:GlmTokenizer",
    "lexical": "lexical.tokenizer:LexicalTokenizer",
    "tree": "tree.tokenizer:TreeTokenizer",
}
DESCRIPTION = "fimbeam.json"
FORMAT_VERSION = 1
# These belong to a run. Were they inherited from a saved tokenizer, their defaults could never be asked for.
_NOT_INHERITED = ("engine", "dropout", "add_sentinels")


def family_class(family: str) -> type[Tokenizer]:
    if family not in FAMILIES:
        raise RequestError(f"tokenizer.family is {family!r}. Choose one of {', '.join(FAMILIES)}.")
    found: type[Tokenizer] = pkgutil.resolve_name(f"{__package__}.{FAMILIES[family]}")
    return found


def _family_for(settings: TokenizerSettings) -> type[Tokenizer]:
    family = family_class(settings.family)
    if settings.layout and not family.cuts_text:
        raise RequestError(f"The {settings.family} family encodes whole files only. Unset tokenizer.layout.")
    return family


def create_tokenizer(settings: TokenizerSettings) -> tuple[Tokenizer, TokenizerSettings]:
    """The tokenizer that the settings name, and the settings that describe it.

    A folder that fimbeam saved brings its own settings. Those given here apply on top where they are not defaults.
    A hub name comes back with its commit as the revision.
    """
    family = _family_for(settings)
    if family.hub_files and (model := hub_model(settings.name)):
        file, commit = download(model, family.hub_files)
        return family.create(replace(settings, name=str(file))), replace(settings, name=f"{model.repo}@{commit}")
    folder = Path(settings.name)
    saved = _saved_settings(folder)
    if saved is None or settings.family not in (saved.family, TokenizerSettings.family):
        return family.create(settings), settings
    defaults = vars(TokenizerSettings())
    given = {key: value for key, value in vars(settings).items() if value != defaults[key] or key in _NOT_INHERITED}
    merged = replace(saved, **given)
    return _family_for(merged).load(folder, merged), merged


def check_trainable(settings: TokenizerSettings) -> None:
    settings.named_roles(named_preset(settings.preset).spellings.values() if settings.preset else ())
    _family_for(settings)
    if settings.family not in ("bpe", "tree"):
        raise RequestError(f"The {settings.family} family cannot be trained. Name its vocabulary with --tokenizer.")


def train_tokenizer(texts: Sequence[str], settings: TokenizerSettings) -> Tokenizer:
    """A byte-level BPE learnt from the texts, or the tree family on top of one."""
    from fimbeam.transforms.tokenizers.bpe.train import train

    check_trainable(settings)
    trained = train(texts, settings)
    if settings.family == trained.family:
        return trained
    with tempfile.TemporaryDirectory() as folder:
        save_tokenizer(trained, settings, Path(folder))
        return family_class(settings.family).create(replace(settings, name=folder))


def save_tokenizer(tokenizer: Tokenizer, settings: TokenizerSettings, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    tokenizer.save(folder)
    described = msgspec.to_builtins(replace(settings, name="", family=tokenizer.family))
    description = {"format_version": FORMAT_VERSION, "settings": described}
    (folder / DESCRIPTION).write_text(json.dumps(description, indent=2) + "\n")


def load_tokenizer(name: str | Path) -> Tokenizer:
    """The tokenizer in a folder that fimbeam saved, or a Hugging Face one by hub name, folder or file."""
    saved = _saved_settings(Path(name)) or TokenizerSettings()
    return create_tokenizer(replace(saved, name=str(name)))[0]


def _saved_settings(folder: Path) -> TokenizerSettings | None:
    if not (folder / DESCRIPTION).is_file():
        return None
    try:
        description = json.loads((folder / DESCRIPTION).read_bytes())
        version = description["format_version"]
        if version <= FORMAT_VERSION:
            return msgspec.convert(description["settings"], TokenizerSettings)
    except (ValueError, KeyError, TypeError) as error:
        raise RequestError(f"{folder / DESCRIPTION} is damaged ({error}). Save the tokenizer again.") from None
    raise RequestError(f"{folder} holds a tokenizer of format version {version}. Upgrade fimbeam to read it.")
