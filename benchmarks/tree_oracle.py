"""A second opinion on whether a tree sequence follows a grammar, and random edits to ask it about.

It shares no code with the checker: it builds the whole tree, and matches each node against the raw grammar.json by
recursive descent and ordinary regular expressions. It is slow, and meant for small trees.
"""

import re
from dataclasses import dataclass
from functools import cache
from itertools import takewhile

import regex

from fimbeam.transforms.core.draws import Draws

# Python's scanner makes these three from layout. All its other tokens are taken to be some text.
BLANK_EXTERNALS = {"_newline", "_indent", "_dedent"}
SYMBOL = re.compile(r"<(node|token|trailing):(.+)>", re.DOTALL)
TERMINALS = {"STRING", "PATTERN", "TOKEN", "IMMEDIATE_TOKEN"}


@dataclass(frozen=True, eq=False)
class Node:
    symbol: tuple
    """Its name, and whether it is named."""
    content: tuple
    """Nodes and single characters."""


class Oracle:
    def __init__(self, grammar, tokenizer, leaves):
        """`leaves` is the plain BPE tokenizer that the tree tokenizer was made from."""
        self.grammar, self.rules, self.tokenizer = grammar, grammar["rules"], tokenizer
        self.hidden = {*grammar["inline"], *grammar["supertypes"]}
        self.comments = {extra["name"] for extra in grammar["extras"] if extra["type"] == "SYMBOL"}
        self.reserved = {word["value"] for word in grammar.get("reserved", {}).get("global", [])}
        self.bodies = {}
        self.node = cache(Node)
        self.text = cache(lambda ids: leaves.decode(ids, continuation=True))
        self.symbol = cache(lambda index: SYMBOL.fullmatch(tokenizer.tokens[index]))
        self.fits = cache(self._fits)

    def accepts(self, root):
        """Whether what `parse` gave is a tree of the grammar."""
        start = next(iter(self.rules))
        return root is not None and root.symbol == (start, True) and self.is_a(root, self.rules[start])

    def parse(self, ids):
        """The root, if the ids are one node with its `<REDUCE>`s balanced."""
        path, text = [(None, [])], []
        reduce, controls = self.tokenizer.role("reduce"), set(self.tokenizer.roles.values())
        for index in ids:
            symbol = self.symbol(index)
            if not symbol and index not in controls:
                text.append(index)
                continue
            if text:
                path[-1][1].extend(self.text(tuple(text)))
                text = []
            if symbol:
                path.append(((symbol[2], symbol[1] != "token"), []))
            elif index != reduce or len(path) == 1:
                return None
            else:
                symbol, content = path.pop()
                path[-1][1].append(self.node(symbol, tuple(content)))
        top = path[0][1]
        return top[0] if len(path) == 1 and not text and len(top) == 1 and isinstance(top[0], Node) else None

    def is_a(self, node, rule):
        self.bodies[id(rule)] = rule
        return self.fits(node, id(rule))

    def _fits(self, node, rule_id):
        rule, (name, named), content = self.bodies[rule_id], node.symbol, node.content
        if rule["type"] in TERMINALS and all(isinstance(part, str) for part in content):
            text = "".join(content) or ("" if named else name)
            if rule is self.rules[self.grammar["word"]] and text in self.reserved:
                return False
            return bool(regex.fullmatch(expression(rule), text))
        return len(content) in self.skip(content, self.ends(rule, content, {0}, None))

    def skip(self, content, starts):
        """With the places that comments and whitespace lead to."""
        places = set()
        for place in starts:
            while place not in places:
                places.add(place)
                if place < len(content) and self.is_extra(content[place]):
                    place += 1
        return places

    def is_extra(self, part):
        if isinstance(part, str):
            return part.isspace() or part == "\\"
        name, named = part.symbol
        return named and name in self.comments and self.is_a(part, self.rules[name])

    def ends(self, rule, content, starts, alias):
        """Where in the content the rule can end, from any of the starts."""
        kind = rule["type"]
        if not starts or kind == "BLANK":
            return starts
        if kind == "SEQ":
            for member in rule["members"]:
                starts = self.ends(member, content, starts, alias)
            return starts
        if kind == "CHOICE":
            return set().union(*(self.ends(member, content, starts, alias) for member in rule["members"]))
        if kind in ("REPEAT", "REPEAT1"):
            found, new = set(starts if kind == "REPEAT" else ()), starts
            while new := self.ends(rule["content"], content, new, alias) - found:
                found |= new
            return found
        if kind == "ALIAS":
            return self.ends(rule["content"], content, starts, (rule["value"], rule["named"]))
        if kind == "SYMBOL":
            name = rule["name"]
            body = self.rules.get(name) or external(name)
            if not alias and (name.startswith("_") or name in self.hidden):
                return self.ends(body, content, starts, None)
            return self.child(alias or (name, True), body, content, starts)
        if kind not in TERMINALS:
            return self.ends(rule["content"], content, starts, alias)
        if alias or (alias := literal(rule)):
            return self.child(alias, rule, content, starts)
        return {end for start in self.skip(content, starts) for end in text_ends(rule, content, start)}

    def child(self, symbol, body, content, starts):
        found = ((place + 1, part) for place in self.skip(content, starts) for part in content[place : place + 1])
        return {
            end for end, part in found if isinstance(part, Node) and part.symbol == symbol and self.is_a(part, body)
        }


@cache
def external(name):
    return {"type": "BLANK"} if name in BLANK_EXTERNALS else {"type": "PATTERN", "value": r"[\s\S]+"}


def literal(rule):
    while "content" in rule and not rule["type"].startswith("REPEAT"):
        rule = rule["content"]
    return (rule["value"], False) if rule["type"] == "STRING" else None


def text_ends(rule, content, start):
    """Only the furthest, as a lexer reads."""
    text = "".join(takewhile(lambda part: isinstance(part, str), content[start:]))
    found = regex.match(expression(rule), text)
    return [start + found.end()] if found else []


def expression(rule):
    match rule["type"]:
        case "BLANK":
            return ""
        case "STRING":
            return regex.escape(rule["value"])
        case "PATTERN":
            return f"(?:{rule['value']})"
        case "SEQ" | "CHOICE" as kind:
            return "(?:" + ("|" if kind == "CHOICE" else "").join(map(expression, rule["members"])) + ")"
        case "REPEAT" | "REPEAT1" as kind:
            return f"(?:{expression(rule['content'])}){'*' if kind == 'REPEAT' else '+'}"
    return expression(rule["content"])


def edits(ids, tokenizer, count, *seed):
    """Copies of the ids with one edit each. Most keep `<REDUCE>` balanced, so that counting would pass them."""
    draws, reduce = Draws("edits", *seed), tokenizer.role("reduce")
    symbols = sorted(index for token, index in tokenizer.vocabulary.items() if SYMBOL.fullmatch(token))
    spans, opened = [], []
    for position, index in enumerate(ids):
        if index == reduce:
            spans.append((opened.pop(), position + 1))
        elif SYMBOL.fullmatch(tokenizer.tokens[index]):
            opened.append(position)
    while count:
        (start, end), other, place = draws.choice(spans), ids[slice(*draws.choice(spans))], draws.below(len(ids))
        start, end, new = draws.choice(
            [
                (start, end, []),
                (start, end, other),
                (start, start, other),
                (start, end, ids[start + 1 : end - 1]),
                (start, end, [draws.choice(symbols), *ids[start:end], reduce]),
                (start, start + 1, [draws.choice(symbols)]),
                (start, start + 1, other[:1]),
                (place, place + 1, []),
                (place, place + 1, [draws.choice(ids)]),
                (place, place, [draws.below(tokenizer.size)]),
                (place, place + 2, ids[place : place + 2][::-1]),
            ]
        )
        if new != ids[start:end]:
            count -= 1
            yield ids[:start] + new + ids[end:]
