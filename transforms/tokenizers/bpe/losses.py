"""What a tokenizer cannot give back."""

from fimbeam.transforms.tokenizers.bpe.definition import SPACE_MARK, Definition, steps
from fimbeam.transforms.tokenizers.bpe.surface import BYTE_SYMBOLS, MARK_SPACES, NFC, PREPEND, Surface

WHITESPACE = "if a:\r\n\tb()\n\n    c  =  1 \n"
_IN_UTF_8 = [*range(0xC0), *range(0xC2, 0xF5)]


def describe_losses(definition: Definition, surface: Surface | None, keeps_whitespace: bool) -> str:
    losses = [] if keeps_whitespace else ["whitespace"]
    changes = [step for step in steps(definition.normalizer) if step not in (MARK_SPACES, PREPEND)]
    if changes == [NFC]:
        losses.append("text that is not in Unicode's NFC form is put in it")
    elif changes:
        losses.append(f"what its normalizer changes ({', '.join(dict.fromkeys(step['type'] for step in changes))})")
    if definition.is_byte_level:
        if missing := [f"0x{byte:02X}" for byte in _IN_UTF_8 if BYTE_SYMBOLS[byte] not in definition.pieces]:
            losses.append(f"characters whose UTF-8 holds the byte {' or '.join(missing)}")
    else:
        if not definition.option("byte_fallback"):
            losses.append("characters that its vocabulary lacks")
        if surface:
            losses.append(f"a literal {SPACE_MARK} (U+2581) becomes a space")
    if surface and surface.leads_everywhere:
        losses.append("a space may be put after an added token or before a word")
    elif surface and surface.leads("a", False) and not surface.leads(" a", False):
        losses.append("a space that begins a document")
    if any(token.lstrip or token.rstrip for token in definition.added_tokens):
        losses.append("whitespace beside some added tokens")
    return "; ".join(losses)
