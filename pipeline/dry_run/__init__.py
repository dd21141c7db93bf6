"""`fimbeam build --dry-run`"""
