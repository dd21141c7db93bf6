"""`fimbeam verify`"""

import argparse

from fimbeam.transforms.core.errors import JobError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="a local, s3:// or gs:// folder that a build wrote")


def run(arguments: argparse.Namespace) -> None:
    from fimbeam.pipeline.inspection.built import Built
    from fimbeam.pipeline.inspection.printer import Printer
    from fimbeam.pipeline.verify.checks import verify
    from fimbeam.transforms.dataset.manifest import DamagedManifest

    try:
        built = Built.open(arguments.folder)
    except DamagedManifest as error:
        raise JobError(str(error)) from None
    printer, findings = Printer(), verify(built)
    for line in findings.lines():
        printer.line(line)
    if findings.faults:
        raise JobError(
            f"{arguments.folder} does not match its manifest. Copy the files above again, or build it with --overwrite."
        )
    printer.line(f"{arguments.folder} is sound.")
