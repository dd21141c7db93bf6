"""What is known of languages: their names, grammars, outlines and imports."""
