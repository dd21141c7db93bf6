"""The names that a published tokenizer's files have."""

from fimbeam.transforms.core.errors import RequestError

_UNREAD = {"tekken.json": "Mistral's Tekken", "tiktoken.model": "tiktoken"}
VOCABULARIES: tuple[str, ...] = (
    *("tokenizer.json", "vocab.json", "tokenizer.model", "spiece.model", "sentencepiece.bpe.model", "vocab.txt"),
    *_UNREAD,
)
"""In order of preference. Two files of one model can give different ids."""
OLDER_CONFIGS = ("added_tokens.json", "special_tokens_map.json")
CONFIGS = (*OLDER_CONFIGS, "tokenizer_config.json")


def check_format(file: str, tokenizer: str) -> None:
    if kind := _UNREAD.get(file.lower()):
        raise RequestError(
            f"{tokenizer} has its vocabulary in {file}, in the {kind} format, which fimbeam does not read. Convert it "
            "with transformers, by AutoTokenizer.from_pretrained(MODEL).save_pretrained(FOLDER), and name that folder."
        )
