"""How each editor turns a cursor and some snippets into a prompt. A module and a line here add one."""

from fimbeam.transforms.objectives.completion.editors.base import Editor
from fimbeam.transforms.objectives.completion.editors.continue_dev import Continue
from fimbeam.transforms.objectives.completion.editors.llama_cpp import LlamaCpp
from fimbeam.transforms.objectives.completion.editors.plain import Plain
from fimbeam.transforms.objectives.completion.editors.tabby import Tabby

EDITORS: dict[str, type[Editor]] = {"plain": Plain, "llama.cpp": LlamaCpp, "continue": Continue, "tabby": Tabby}
