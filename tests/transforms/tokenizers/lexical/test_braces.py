import pytest

from fimbeam.transforms.core.errors import Rejection


def again(tokenizer, source, language):
    return tokenizer.decode(tokenizer.encode(source, language=language), language=language)


@pytest.mark.parametrize(
    ("language", "source", "expected"),
    [
        ("java", '"a;b{}" "a\\"b" /** Doc it */', '" a ; b { } " ¦ " a \\" b " ¦ /* * ▁ Doc ▁ it ▁ */'),
        ("java", "A<B<C>> x = y >> 1;", "A ¦ < ¦ B ¦ < ¦ C ¦ > ¦ > ¦ x ¦ = ¦ y ¦ >> ¦ 1 ¦ ;"),
        ("java", "i < n >>> 2; j = -1;", "i ¦ < ¦ n ¦ >>> ¦ 2 ¦ ; ¦ j ¦ = ¦ - ¦ 1 ¦ ;"),
        ("java", "non-sealed @interface A // so  \n", "non-sealed ¦ @interface ¦ A ¦ // ▁ so ENDCOM"),
        ("c++", "x = -1 + y-1 + z++ -1'000;", "x ¦ = ¦ -1 ¦ + ¦ y ¦ - ¦ 1 ¦ + ¦ z ¦ ++ ¦ - ¦ 1'000 ¦ ;"),
        ("c++", "[[a]] operator[](b[c[0]])", "[[ ¦ a ¦ ]] ¦ operator ¦ [] ¦ ( ¦ b ¦ [ ¦ c ¦ [ ¦ 0 ¦ ] ¦ ] ¦ )"),
        ("c", "#include <a/b.h>\n#ifdef A\n#endif", "#include ¦ <a/b.h> ¦ NEW_LINE ¦ #ifdef ¦ A ¦ #endif"),
        ("c++", "#define F(a) a \\\n+ 1\ngröße", "#define ¦ F ¦ ( ¦ a ¦ ) ¦ a \\NEW_LINE+ 1 ¦ NEW_LINE ¦ größe"),
    ],
)
def test_tokens(toy, language, source, expected):
    assert " ¦ ".join(toy().tokenize(source, language)) == expected


def test_blocks_are_indented(toy):
    source = "class A{/* so\n   far */int f(){return 1;}// end\n}"
    expected = "class A {\n  /* so\n  far */\n  int f ( ) {\n    return 1 ;\n  }\n  // end\n}\n"
    assert again(toy(), source, "java") == expected


@pytest.mark.parametrize("process_strings", [True, False])
@pytest.mark.parametrize(
    "source",
    [
        "#ifndef A\n#define A\n#else\nx ;\n#endif\n# ifdef B\ny ;\n# endif",
        "#define A (1 + 2)\n#define F( x ) #x\n#error don't\n#pragma omp for\n#\n",
        "#define F( a , ... ) \\\ndo { a ; } \\\nwhile ( 0 )\nx ;\n",
        '#if __has_include ( <a.h> ) /* so far */ && B // why\n#include "a b.h"\n#endif'.replace(" ( <", "(<"),
        "c = '\\\\' + '\\'' + ' ' + '\"' + u8'a' + L'L' ;\n",
        's = "/* a */ // b ; {" u8"c d" "e"sv "f"_g R"x(h\n\n)" i)x" ;\n',
        "// a comment \\\nthat goes on\nx ;\n",
        "x = a / * p + v < T > > 0 + A < B < C >> :: d ;\n",
        "friend bool operator < < T > ( NEW_LINE , ENDCOM ) ;\n",
    ],
)
def test_cpp_that_is_laid_out_already_comes_back_the_same(toy, source, process_strings):
    expected = source.replace("(<", " ( <")
    assert again(toy(process_strings=process_strings), source, "c++") == expected


def test_a_macro_without_parameters_gains_none(toy):
    assert again(toy(), "#define A ( 1 )\n", "c++") == "#define A (1 )\n"


def test_a_comment_in_a_macro_does_not_end_it(toy):
    assert again(toy(), "#define A 1 /* a\n b */ + 2\nx;", "c++") == "#define A 1 /* a b */ + 2\nx ;\n"


def test_a_text_block_keeps_its_blank_lines_and_relative_indentation(toy):
    tokens = toy().tokenize('{ s = """\n      a\n\n        "b"\n      """; }', "java")
    assert toy().detokenize(tokens, "java") == '{\n  s = """\n  a\n  \n    "b"\n  """ ;\n}\n'


def test_a_long_table_does_not_drift_right_for_ever(toy):
    assert max(map(len, again(toy(), "{1}," * 2000, "java").split("\n"))) == 67


@pytest.mark.parametrize(
    ("language", "source"),
    [("java", 'x;\n"a\n"'), ("java", '\n"""\na'), ("java", "\n#if"), ("c++", "x;\n/* a"), ("c++", "x;\n'a")],
)
def test_what_will_not_lex_is_rejected_with_its_place(toy, language, source):
    with pytest.raises(Rejection) as caught:
        toy().encode(source, language=language)
    assert caught.value.reason == "will_not_lex"
    assert caught.value.detail.startswith("line 2: ")
