"""Files that are never opened, since they are no code even where they are XML or JSON, or start as a script does."""

from fimbeam.transforms.syntax.languages.libraries import LIBRARY_NO_CODE
from fimbeam.transforms.syntax.languages.tables import inverse

# Beside the binaries, pictures and keys that identify knows.
NO_CODE = LIBRARY_NO_CODE.union(
    inverse("""
binaries: .a .bin .class .dylib .img .lib .mo .nib .o .obj .pdb .pyc .syso .wasm
media: .docx .flac .mov .mp3 .mp4 .ogg .pptx .psd .webm .xcf .xls .xlsx
archives: .7z .deb .gzip .lz4 .lzma .nupkg .rar .rpm .tbz .tbz2 .txz .tzst .xz .zst .zstd
shards: .arrow .avro .feather .jsonl .jsonlines .ndjson .orc .parquet .pq .tfrecord .tfrecords
data: .dat .data .db .h5 .mat .npy .npz .onnx .pkl .po .pot .pt .safetensors .sqlite
logs: .err .history .log .out .pypylog .rhistory .sarif .stderr .stdout .trx
dumps: .cache .dump .expected .golden .har .map .snap
backups: .backup .bak .old .orig .rej .swp .tmp
tools' own files: .guess .sub .xccheckout .xcscheme .xcworkspacedata
drawings and scores: .dae .drawio .excalidraw .excalidrawlib .gltf .graphml .mscx .piskel
maps: .geojson .gpx .kml .osm .topojson
credentials: .dockercfg .ejson .eyaml .gpg .jwk .jwks .my.cnf .publishsettings .pypirc .renviron .tfstate
""")
)
