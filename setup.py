from setuptools import find_packages, setup

GRAMMARS = [
    "tree-sitter-bash>=0.25.1,<0.26",
    "tree-sitter-c>=0.24.2,<0.25",
    "tree-sitter-c-sharp>=0.25,<0.26",
    "tree-sitter-cpp>=0.23.4,<0.24",
    "tree-sitter-go>=0.25,<0.26",
    "tree-sitter-java>=0.23.5,<0.24",
    "tree-sitter-javascript>=0.25,<0.26",
    "tree-sitter-kotlin>=1.1,<1.2",
    "tree-sitter-lua>=0.5,<0.6",
    "tree-sitter-php>=0.25.2,<0.26",
    "tree-sitter-python>=0.25,<0.26",
    "tree-sitter-ruby>=0.23.1,<0.24",
    "tree-sitter-rust>=0.24.2,<0.25",
    "tree-sitter-scala>=0.26.15,<0.27",
    "tree-sitter-swift>=0.7.4,<0.8",
    "tree-sitter-typescript>=0.23.2,<0.24",
]

setup(
    name="fimbeam",
    version="1.0.0",
    description="Source code in, packed fill-in-the-middle training data out, on Apache Beam",
    python_requires=">=3.11",
    # The two folders install under one name, since users have a pipeline.py and a transforms.py of their own.
    package_dir={"fimbeam": "."},
    packages=[f"fimbeam.{name}" for name in find_packages(include=["pipeline*", "transforms*"])],
    package_data={"": ["py.typed", "*.jinja", "*.json", "*.json.gz", "*.LICENSE"]},
    install_requires=[
        "apache-beam>=2.78,<3",
        "beautifulsoup4>=4.13,<5",
        "chardet>=7,<8",
        "gigatoken>=0.10,<0.11",
        "google-crc32c>=1.5,<2",
        "jinja2>=3.1,<4",
        "msgspec>=0.19,<1",
        "numpy>=2,<3",
        "pyarrow>=21",
        "rich>=14",
        "tokenizers>=0.23,<0.24",
        "transformers>=5.27,<6",
        "tree-sitter>=0.27,<0.28",
        "xxhash>=3.5",
        *GRAMMARS,
    ],
    extras_require={
        "gcp": ["apache-beam[gcp]"],
        "aws": ["apache-beam[aws]"],
    },
    entry_points={"console_scripts": ["fimbeam = fimbeam.pipeline.cli:main"]},
)
