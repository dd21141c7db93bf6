"""How much of a web page is text that a reader sees."""

_HIDDEN = r"(?is)<script\b.*?(?:</script>|$)|<style\b.*?(?:</style>|$)|<!--.*?(?:-->|$)|<[a-z/!][^>]*>?"


def visible_share(page: str) -> float:
    from fimbeam.transforms.scrub.patterns import linear

    data = page.encode()
    return _size(linear(_HIDDEN).sub(b"", data)) / (_size(data) or 1)


def _size(data: bytes) -> int:
    return len(data.translate(None, b" \t\n"))
