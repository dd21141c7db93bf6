import argparse
import io
import os
import pickle
import shutil
import zipfile
from collections import OrderedDict
from pathlib import Path

import pytest

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.tokenizers.families import create_tokenizer, load_tokenizer, save_tokenizer
from fimbeam.transforms.tokenizers.settings import TokenizerSettings

WORDS = ["<s>", "</s>", "<pad>", "<unk>", *(f"<special{number}>" for number in range(10)), "a", "b@@", "c"]
IDS = {word: index for index, word in enumerate(WORDS)}


class Call:
    """Unpickling it calls the function."""

    def __init__(self, function, *arguments):
        self.reduced = function, arguments

    def __reduce__(self):
        return self.reduced


def archive(data):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as zipped:
        zipped.writestr("model/data.pkl", data)
    return file.getvalue()


@pytest.fixture
def read(toy_folder, tmp_path):
    def read(data):
        shutil.copy(toy_folder / "codes", tmp_path)
        (tmp_path / "model.pth").write_bytes(data)
        return create_tokenizer(TokenizerSettings(name=str(tmp_path / "model.pth"), family="lexical"))[0]

    return read


@pytest.mark.parametrize("name", ["zip.pth", "legacy.pth"])
def test_what_torch_saved(read, tmp_path, name):
    """Each is `torch.save` of IDS, params and the states of a Linear(2, 2) and an optimizer, in one layout."""
    tokenizer = read((Path(__file__).parent / "checkpoints" / name).read_bytes())
    assert (tokenizer.vocabulary, tokenizer.max_length) == (IDS, 512)
    assert "512 ids" in tokenizer.notes[1]
    assert tokenizer.encode("a bc d", language="java").tolist() == [14, 15, 16, 3]
    save_tokenizer(tokenizer, TokenizerSettings(), tmp_path / "saved")
    assert load_tokenizer(tmp_path / "saved").max_length == 512


def test_max_vocab_cuts_the_dictionary(read):
    ids = IDS | {f"w{index}": index for index in range(len(IDS), 700)}
    content = {"dico_word2id": OrderedDict(ids), "params": argparse.Namespace(max_vocab=600)}
    assert read(archive(pickle.dumps(content, 2))).size == 600


@pytest.mark.parametrize("protocol", [2, 5])
def test_a_pickles_code_is_not_run(read, tmp_path, protocol):
    data = pickle.dumps({"model": Call(os.mkdir, str(tmp_path / "made")), "dico_word2id": IDS}, protocol)
    assert read(archive(data)).vocabulary == read(data).vocabulary == IDS
    assert not (tmp_path / "made").exists()
    pickle.loads(data)
    assert (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (archive(pickle.dumps({"dico_word2id": IDS}))[:-30], "damaged"),
        (pickle.dumps({"dico_word2id": IDS})[:-30], "damaged"),
        (archive(pickle.dumps({"model": 1})), "holds no dico_word2id"),
        (archive(pickle.dumps({"dico_word2id": IDS | {"z": 99}})), "without gaps"),
        (archive(pickle.dumps({"dico_word2id": {"a": 0}})), "does not begin as CodeGen's"),
        # It asks for a table of four thousand million entries.
        (b"\x80\x02Nr\xff\xff\xff\xff.", "far more memory"),
        # And for one of 4 GB, which a machine would grant.
        (archive(b"\x80\x02Nr\x00\x00\x00\x10."), "far more memory"),
        # Hashing a tuple this deep overflows the stack.
        (b"\x80\x02})" + b"\x85" * 400_000 + b"Ns.", "Cannot read the checkpoint"),
    ],
    ids=["cut zip", "cut pickle", "no dictionary", "gaps", "foreign", "huge memo", "large memo", "deep key"],
)
def test_a_bad_checkpoint_is_explained(read, data, message):
    with pytest.raises(RequestError, match=message):
        read(data)
