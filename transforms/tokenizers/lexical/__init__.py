"""Lexical tokenization, as in CodeGen and TransCoder."""
