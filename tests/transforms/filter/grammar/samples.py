"""A small valid file in each language, with its functions as (body, doc comment)."""

SAMPLES = {
    "c": (
        "#include <stdio.h>\n\n/* Not its comment. */\n\n/* größe 尺寸 */\nstatic int twice(int a)\n{\n\ta += a;\n"
        '\treturn a;\n}\n\n#ifdef DEBUG\nint n; /* of n */\nvoid show(void) { puts("é"); }\n#endif\n',
        [("a += a;\n\treturn a;", "/* größe 尺寸 */"), ('puts("é");', "")],
    ),
    "c#": (
        "using System;\n\nnamespace Shop\n{\n    class Cart\n    {\n        /// größe\n        /// 尺寸\n"
        "        [Pure]\n        int Size() => count;\n\n        Cart() { count = 0; }\n    }\n}\n",
        [("count", "/// größe\n        /// 尺寸\n"), ("count = 0;", "")],
    ),
    "c++": (
        "#include <vector>\n\nnamespace shop {\ntemplate <class T> struct Box {\n  T item;\n\n  // größe\n"
        "  template <class U>\n  U as() const { return U(item); }\n};\n}\n",
        [("return U(item);", "// größe")],
    ),
    "elixir": (
        'defmodule Shop.Cart do\n  @doc "größe"\n  @spec size(t) :: integer\n  def size(cart) do\n'
        "    cart.count\n  end\n\n  # 尺寸\n  defp twice(n) do\n    n = n * 2\n    n\n  end\n\n"
        "  def short(n), do: n\nend\n",
        [("cart.count", '@doc "größe"'), ("n = n * 2\n    n", "# 尺寸")],
    ),
    "go": (
        "package shop\n\n// größe\n// 尺寸\nfunc (c Cart) Size() int { return c.count }\n\nfunc empty() {}\n",
        [("return c.count", "// größe\n// 尺寸")],
    ),
    "hcl": (
        'variable "size" {\n  default = 2\n}\n\n# größe\nresource "cart" "main" {\n  name = "cart-${var.size}"\n}\n',
        [],
    ),
    "java": (
        "package org.shop;\n\nclass Cart {\n    /** größe */\n    @Override\n    int size() {\n        return count;\n"
        "    }\n\n    Runnable job = new Runnable() {\n        public void run() { count++; }\n    };\n}\n",
        [("return count;", "/** größe */"), ("count++;", "")],
    ),
    "javascript": (
        "'use strict';\n\n/** größe */\nexport const size = (cart) => {\n  return cart.count;\n};\n\n"
        "(function () {\n  // 尺寸\n  function inner() { go(); }\n})();\n",
        [
            ("return cart.count;", "/** größe */"),
            ("// 尺寸\n  function inner() { go(); }", ""),
            ("go();", "// 尺寸"),
        ],
    ),
    "julia": (
        'module Shop\n\nusing Dates\n\n"größe"\nfunction size(cart)\n    n = cart.count\n    return n\nend\n\n'
        "function hook end\n\n# 尺寸\nmacro twice(x)\n    :(2 * $x)\nend\n\nend\n",
        [("n = cart.count\n    return n", '"größe"'), (":(2 * $x)", "# 尺寸")],
    ),
    "kotlin": (
        "package org.shop\n\nclass Cart {\n    /** größe */\n    fun size(): Int {\n        return count\n    }\n\n"
        "    fun twice() = count * 2\n}\n",
        [("return count", "/** größe */"), ("count * 2", "")],
    ),
    "lua": (
        "local M = {}\n\n-- größe\nlocal function size(cart)\n  return cart.count\nend\n\n"
        "-- 尺寸\nM.twice = function(n)\n  return n * 2\nend\n",
        [("return cart.count", "-- größe"), ("return n * 2", "-- 尺寸")],
    ),
    "objective-c": (
        '#import "Cart.h"\n\n@implementation Cart\n\n/// größe\n- (int)size {\n    return count;\n}\n\n'
        "+ (void)reset { [shared clear]; }\n\n@end\n",
        [("return count;", "/// größe"), ("[shared clear];", "")],
    ),
    "php": (
        "<?php\nnamespace Shop;\n\nclass Cart\n{\n    /** größe */\n    public function size()\n    {\n"
        "        return $this->count;\n    }\n}\n",
        [("return $this->count;", "/** größe */")],
    ),
    "powershell": (
        "Set-StrictMode -Version 3\n\n# größe\nfunction Get-Size($Cart) {\n    $Cart.Count\n}\n\n"
        "class Cart {\n    [int] Twice() { return 2 }\n}\n",
        [("$Cart.Count", "# größe"), ("return 2", "")],
    ),
    "python": (
        "from os import path\n\n\nclass Cart:\n    # größe\n    @property\n    def size(self):\n"
        '        return self.count\n\n    def twice(self):\n        """尺寸"""\n        def inner():\n'
        '            return 2\n        return inner()\n\n    def hook(self):\n        """Nothing to fill."""\n',
        [
            ("return self.count", "# größe"),
            ("def inner():\n            return 2\n        return inner()", '"""尺寸"""'),
            ("return 2", ""),
        ],
    ),
    "ruby": (
        "require 'set'\n\nclass Cart\n  # größe\n  def size\n    @count\n  end\n\n"
        "  # 尺寸\n  def self.make = new(1)\nend\n",
        [("@count", "# größe"), ("new(1)", "# 尺寸")],
    ),
    "rust": (
        "use std::fmt;\n\nimpl Cart {\n    /// größe\n    #[inline]\n    fn size(&self) -> usize {\n"
        "        self.count\n    }\n}\n",
        [("self.count", "/// größe\n")],
    ),
    "scala": (
        "package org.shop\n\nobject Cart {\n  /** größe */\n  def size(n: Int): Int = {\n    n + 1\n  }\n\n"
        "  def twice(n: Int) = n * 2\n}\n",
        [("n + 1", "/** größe */"), ("n * 2", "")],
    ),
    "shell": (
        '#!/bin/sh\n\n# größe\nsize() {\n  wc -c "$1"\n}\n\nif true; then\n  twice() { echo 2; }\nfi\n',
        [('wc -c "$1"', "# größe"), ("echo 2;", "")],
    ),
    "swift": (
        "import Foundation\n\nstruct Cart {\n  /// größe\n  func size() -> Int { return count }\n}\n",
        [("return count", "/// größe")],
    ),
    "tsx": (
        "import React from 'react';\n\n// größe\nexport function Tag(props: Props) {\n"
        "  return <b>{props.name}</b>;\n}\n",
        [("return <b>{props.name}</b>;", "// größe")],
    ),
    "typescript": (
        "import { Item } from './item';\n\nexport class Cart {\n  /** größe */\n  @memo\n  size(): number {\n"
        "    return <number>this.count;\n  }\n}\n",
        [("return <number>this.count;", "/** größe */")],
    ),
    "zig": (
        'const std = @import("std");\n\nconst Cart = struct {\n    count: u8,\n\n    /// größe\n'
        '    fn size(self: Cart) u8 {\n        return self.count;\n    }\n};\n\ntest "size" {\n    try run();\n}\n',
        [("return self.count;", "/// größe"), ("try run();", "")],
    ),
}
