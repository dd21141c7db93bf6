"""What lies between a name and its value, in any language."""

import re

_TYPE = rb"""(?:
    [ \t]*::?[ \t]*[\w&\[][\w&'\[\]<>?.*|; ]{0,40}?      # token: &'static str
  | [ \t]+[\w\[*][\w()\[\]* ]{0,30}?                     # token string
  | \[\w*\] | \(\)(?::[ ]\w+)? | [ \t]*\{[\w; ]{1,30}\}  # token[], token(): String, Token { get; }
)"""
JOINT = re.compile(
    rb"""[\])]{0,2}[!?$]?(?:
        (?P<assignment>%s??[ \t]*(?:[:?|!=]{0,2}=[>=]?|<<?-)|[ \t]*:(?:-(?=\w)|[ \t]*[|>]-?\n)?)
      | (?P<word>[ \t]*(?:\|\||\?\?|\?:|->|[ ]or\b|[ ]to\b|[ ]is\b:?))
      | (?P<call>[ \t]*\(|\{|\.[eE]quals\()
      | (?P<comma>[ \t]*,)
      | (?P<element>(?:[ ][\w:]+="[^"\n]{0,80}"){0,3}>(?:<!\[CDATA\[)?)
      | (?P<space>[ \t])
    )[ \t]*(?:\\\n[ \t]*|\n[ \t]*(?=[bru@]?["'`]))?"""
    % _TYPE,
    re.VERBOSE,
)
"""From a name to the value that it is given. The group that matches says how."""

PAIR = re.compile(
    rb"""(?:(?!(?<!/)\b(?i:name|key)\b["']?\s*[:=>]|\n\s*-|\n\n|/>|[});])[\s\S]){0,160}?
    (?:(?<![\w.-])(?i:value|default(?:_?value)?)["']?[ \t]*(?:=>|[:=>])|<string>)[ \t]*""",
    re.VERBOSE,
)
"""From a name to its value's field: `name: X` and `value:`, `<key>` and `<string>`, a flag and `default=`."""

LONG_WORD = re.compile(
    rb"""(?:(?![\n;]|//|[\w"']/|\]\(|[,\s&]["']?(?!(?i:default|value))[\w-]{1,40}+["']?\s?[:=]).){0,60}?
    (?<![\w+/.$-])(?<!::)([\w+][\w+/-]{19,4000}+={0,2}+)(?![(\[<]|\.\w)""",
    re.VERBOSE,
)
"""From a joint to the next long word of its statement, unless that has a label or a URL of its own."""

AROUND_A_VALUE = (
    ("", r"(?:\.[eE]quals\(| ?[=!]==? ?)(?:\w+\.)*"),
    (r"""[vV]alue["']?\s?[:=(]\s?@?""", r""",?\s+["']?(?:name|key|for\w+)["']?\s?[:=]\s?@?["']"""),
)
"""For RE2: what is before and after a value that its name follows, as in `"..." == token` and `value="..." key=`."""


def literal_in_reach(size: int) -> str:
    """For RE2: what follows a name if any joint leads to a literal of that size. Most names have none."""
    reach = r".*(?:[=:(,|?\\]\n[ \t]*|(?:\n.*){1,3}(?:[dD]efault|[vV]alue|<string).*)?"
    string = rf"""["'`>][^\s"'`]{{{size},}}["'`<]|["'](?:[a-z]{{4}} ){{3}}|&quot;"""
    joint = r"""[\w-]*["']?(?:[ \t]*[:?]?[:=][ \t]*(?:[|>]-?\n *)?|[ \t]+(?:is:? )?|\n *value: )"""
    word = rf"""[^\s"'`<(]{{{size},}}(?:[\s"'`<]|$)"""
    return rf"(?:{reach}(?:{string})|{joint}{word}|.*[\w+/-]{{20}}(?:[^\w(]|$))"
