"""Takes the names and addresses of a repository's authors out of its commits' subjects."""

import re
from collections.abc import Iterable

from fimbeam.transforms.core.words import Replacer
from fimbeam.transforms.git.log import Commit

_SOMEONE = "someone"
_SHORTEST_NAME = 3
_MENTION = re.compile(r"(?i)\b((?:thanks(?: to)?|by|from|cc)[ ,:]+)@[\w-]+")


class People:
    def __init__(self, log: Iterable[Commit]) -> None:
        # A name of one word may be an ordinary word too, and so goes only from its bearer's own commits.
        known = {name for commit in log if not commit.is_bots for name in commit.people if " " in name or "@" in name}
        self._known = Replacer(dict.fromkeys(known, _SOMEONE))

    def removed(self, commit: Commit) -> str:
        subject = self._known(commit.subject)
        if len(author := commit.people[0]) >= _SHORTEST_NAME and author in subject:
            subject = Replacer({author: _SOMEONE})(subject)
        return _MENTION.sub(rf"\1{_SOMEONE}", subject)
