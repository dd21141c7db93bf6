"""What lies between a name and its value, in any language."""

import re

_TYPE = rb"""(?:
    [ \t]*::?[ \t]*[\w&\[][\w&'\[\]<>?.*|; ]{0,40}?      # token: &'static str
  | [ \t]+[\w\[*][\w()\[\]* ]{0,30}?[ )]                 # token string
  | \[[\w +*-]{0,30}\](?:[ ]\w+)?                        # token[SIZE] PROGMEM
  | \(\)(?::[ ]\w+)? | [ \t]*\{[\w; ]{1,30}\}            # token(): String, Token { get; }
)"""
JOINT = re.compile(
    rb"""[\])]{0,2}[!?$*]?(?:
        (?P<element>(?:[ ][\w:]+="[^"\n]{0,80}"){0,3}>(?:<!\[CDATA\[|\n)?)
      | (?P<assignment>(?<=PWD)=\{|%s??[ \t]*(?:[:?|!=]{0,2}=[>=]?|<<?-)
                      |[ \t]*:(?:-(?=\w)|\*\*|[ \t]*[|>]-?\n|[ ](?:!!str|&\w+)(?=[ ]))?)
      | (?P<word>[ \t]*(?:\|\||\?\?|\?:|->|[ ]or\b|[ ]to\b|[ ]is\b:?))
      | (?P<call>[ \t]*\(|\{|\.(?:[eE]quals|(?:unwrap_|get_?)?[oO]r(?:_?[eE]lse|Default)?)\()
      | (?P<comma>[ \t]*,)
      | (?P<space>[ \t]|\n[ ]*-[ ])
    )[ \t]*(?:\\\n[ \t]*|\n[ \t]*(?=[bru@]?["'`]))?"""
    % _TYPE,
    re.VERBOSE,
)
"""From a name to the value that it is given. The group that matches says how."""

PAIR = re.compile(
    rb"""(?:(?!(?<![/-])\b(?i:name|key)\b["']?\s*[:=>]|\n\s*-|\n\n|/>|[});])[\s\S]){0,160}?
    (?:(?:(?<![\w./-])|param-|Parameter)(?i:value|default(?:_?value)?)["']?[ \t]*(?:=>|[:=>])|<string>)[ \t]*""",
    re.VERBOSE,
)
"""From a name to its value's field: `name: X` and `value:`, `<key>` and `<string>`, a flag and `default=`."""

LONG_WORD = re.compile(
    rb"""(?:(?:<<-?\w+|[\w):]*[ ]?[{:])?\n[ \t]*+(?:return[ ]|(?=\S+\n)))?
    (?:(?![\n;]|//|[\w"']/|\]\(|(?<![\w-])(?!(?i:default|value))[\w-]{1,40}+["']?\s?[:=]).){0,60}?
    (?<![\w+/.$}-])(?<!::)([\w+][\w+/-]{19,4000}+={0,2}+)(?![(\[]|<\w|\.\w|:\n)""",
    re.VERBOSE,
)
"""From a joint to the next long word of its statement, unless that has a label or a URL of its own."""

AROUND_A_VALUE = (
    ("", r"(?:\.[eE]quals\(| ?(?:[=!]==?|->) ?)(?:\w+\.)*"),
    (r"""[vV]alue["']?\s?[:=(]\s?@?""", r""",?\s+["']?(?:name|key|for\w+)["']?\s?[:=]\s?@?["']"""),
)
"""For RE2: what is before and after a value that its name follows, as in `"..." == token` and `value="..." key=`."""

# Names are common, so RE2 proposes only those with a literal in reach. Long counted repeats would multiply its states.
_REACH = r".*(?:[=:(,|?{>\\A-Z]\n.*|\n *- .*|(?:\n.*){1,3}(?:[dD]efault|[vV]alue|<string).*)?"
_JUMBLE = r"\d[A-Za-z]|[a-z][A-Z][a-z]?[A-Z]"
_STRING = r"""["'`>][^\s"'`]{5,}["'`<]|["'](?:[a-z]{4} ){3}|&quot;"""
_BARE = r"""[\w-]*["']?(?:[ \t]*[:?]?[:=>][ \t]*(?:\S*\n *|[!&*]\S* )?|[ \t]+(?:is:? |\\\n *)?|\n *- )[^\s"'`<(]{5,}"""
_FIELD = r".*(?:\n.*){1,3}(?:Default|value): "

KEY_IN_REACH = rf"{_REACH}(?:{_JUMBLE})"
PASSWORD_IN_REACH = rf"""(?:{_REACH}(?:{_JUMBLE}|{_STRING})|{_BARE}(?:[\s"'`<]|$)|{_FIELD})"""
