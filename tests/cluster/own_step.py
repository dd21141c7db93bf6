"""A user's step, which every build of these tests runs."""


class Length:
    def __init__(self, unit):
        self.unit = unit

    def batch(self, documents):
        return [document.scored(length=len(document.text) / self.unit) for document in documents]
