import io

import pytest
import sentencepiece

from fimbeam.transforms.tokenizers.families import create_tokenizer, load_tokenizer, save_tokenizer
from fimbeam.transforms.tokenizers.settings import TokenizerSettings

CODE = "def area(width, height):\n    return width * height  # größe\n"


@pytest.fixture
def vocab_txt(tmp_path):
    path = tmp_path / "source" / "vocab.txt"
    path.parent.mkdir()
    words = "[PAD] [UNK] [CLS] [SEP] [MASK] get ##name ##s a ##a = [ ] mask bos cafe"
    path.write_text(words.replace(" ", "\n") + "\n")
    return path


@pytest.fixture(scope="session")
def piece_model(tmp_path_factory):
    """A lossless SentencePiece model of 300 pieces."""
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(CODE.split("\n") * 5),
        model_writer=model,
        model_type="bpe",
        vocab_size=300,
        byte_fallback=True,
        normalization_rule_name="identity",
        remove_extra_whitespaces=False,
        user_defined_symbols=["[gMASK]"],
        minloglevel=2,
    )
    path = tmp_path_factory.mktemp("pieces") / "tokenizer.model"
    path.write_bytes(model.getvalue())
    return path


@pytest.fixture
def saved(tmp_path):
    """Creates a tokenizer, saves it in `tmp_path / "saved"`, and gives what loads from there."""

    def saved(family, name, **settings):
        created, described = create_tokenizer(TokenizerSettings(name=str(name), family=family, **settings))
        save_tokenizer(created, described, tmp_path / "saved")
        loaded = load_tokenizer(tmp_path / "saved")
        assert (loaded.family, loaded.roles, loaded.tokens) == (family, created.roles, created.tokens)
        return loaded

    return saved
