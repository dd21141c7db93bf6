"""Source code and tokenizers that the tests make for themselves."""

import json
import random

from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, trainers

WORDS = [
    "total",
    "price",
    "größe",
    "items",
    "index",
    "名前",
    "value",
    "left",
    "right",
    "count",
    "node",
    "path",
    "limit",
]


def python_file(seed, functions=4):
    """Valid Python that no other seed's file resembles."""
    rng = random.Random(seed)
    blocks = []
    for _ in range(functions):
        name, a, b = (f"{rng.choice(WORDS)}_{rng.choice(WORDS)}{rng.randrange(100)}" for _ in range(3))
        body = "".join(
            f"    if {a} {rng.choice('<>')} {rng.randrange(1000)}:\n        {b} = {b} {rng.choice('+-*')} len({a!r})\n"
            for _ in range(rng.randint(1, 4))
        )
        blocks.append(f'def {name}({a}, b_{b}):\n    """Weigh {a} against {b} ✓."""\n{body}    return {b}\n')
    return "\n\n".join(blocks)


def corpus(files=40, repos=4):
    """Text by repo and path. Some files are many times a short row."""
    return {(f"repo{n % repos}", f"src/m{n}.py"): python_file(n, 1 + n % 7 * (n % 3)) for n in range(files)}


def write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return path


def write_files(folder, files):
    for name, data in files.items():
        write(folder / name, data)
    return folder


def write_tree(folder, documents):
    """Returns the repos' folders."""
    write_files(folder, {f"{repo}/{path}": text for (repo, path), text in documents.items()})
    return sorted({folder / repo for repo, _ in documents})


def rows_of(documents):
    return [{"repo": repo, "path": path, "text": text} for (repo, path), text in documents.items()]


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def byte_tokenizer(path, controls):
    """A small byte-level BPE whose first ids are the controls."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(
        vocab_size=500, special_tokens=controls, initial_alphabet=alphabet, show_progress=False
    )
    tokenizer.train_from_iterator(corpus(10).values(), trainer)
    tokenizer.save(str(path))
    return str(path)


def sentencepiece_tokenizer(path, controls):
    """One token a character, behind the leading space that SentencePiece adds."""
    pieces = ["<unk>", *controls, *(f"<0x{byte:02X}>" for byte in range(256)), "▁", *map(chr, range(33, 127))]
    vocabulary = {piece: index for index, piece in enumerate(pieces)}
    tokenizer = Tokenizer(models.BPE(vocabulary, [], unk_token="<unk>", byte_fallback=True))
    tokenizer.normalizer = normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
    steps = [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse(), decoders.Strip(" ", 1, 0)]
    tokenizer.decoder = decoders.Sequence(steps)
    tokenizer.add_special_tokens(["<unk>", *controls])
    tokenizer.save(str(path))
    return str(path)
