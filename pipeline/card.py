"""The data set card, which is also what tells `datasets.load_dataset` where the splits are."""

from fimbeam.pipeline.manifest import Manifest


def card(manifest: Manifest) -> str:
    folders = {file["path"].partition("/")[0] for file in manifest["files"] if file["path"].endswith(".parquet")}
    splits = [name for name in ("train", "validation") if name in folders]
    files = "".join(f"  - split: {split}\n    path: {split}/*.parquet\n" for split in splits)
    return f"---\nconfigs:\n- config_name: default\n  data_files:\n{files}---\n"
