"""Hugging Face tokenizers, given or trained."""
