"""Vocabularies with command tokens on top: Megatron's WordPiece, and GLM."""
