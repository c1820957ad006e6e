"""Draws a run's history, the results of diagnostics, or a profile, slice or projection of a file, to PNG."""

import argparse
import csv
import sys
from pathlib import Path

from .curves import evaluate, history, profile, results
from .errors import BadInputError, CommandError
from .planes import MOST_PIXELS, project, slice_of

EXAMPLES = """examples:
  blockfold-plot history output/history.csv mass energy -o history.png
  blockfold-plot results output/tables_*.hdf5 shells phase
  blockfold-plot eval out.00010.athdf -e 'shells = mean(rho, by = bins(radius, 64, 0, 1))'
  blockfold-plot profile output/snapshot_00000100.h5 density --along radius -o profile.png
  blockfold-plot slice output/snapshot_00000100.h5 'pressure / density' --at z=0.5 -o slice.png
  blockfold-plot project out.00010.athdf rho --along y --log"""


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "blockfold-plot",
        description=__doc__,
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    commands = parser.add_subparsers(required=True, dest="command")

    def add(name: str, draw: object, summary: str, reads_cells: bool = True) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=summary, description=summary)
        command.set_defaults(draw=draw)
        command.add_argument("file")
        command.add_argument(
            "-o", "--output", default=f"{name}.png", help="the PNG file (default: %(default)s)"
        )
        command.add_argument("--log", action="store_true", help="draw the values on a logarithmic scale")
        if reads_cells:
            reading = command.add_argument_group("options of the blockfold command")
            reading.add_argument("--geometry")
            reading.add_argument("--plain", action="store_true")
            reading.add_argument("--trust-volumes", action="store_true")
        return command

    def add_plane(name: str, draw: object, summary: str) -> argparse.ArgumentParser:
        command = add(name, draw, summary)
        command.add_argument("field", help="a field or an expression")
        command.add_argument(
            "--level", type=int, help=f"of the pixels (default: the finest, up to {MOST_PIXELS} a side)"
        )
        return command

    command = add("history", history, "Columns of a CSV file against the time", reads_cells=False)
    command.add_argument("columns", nargs="*")
    command = add("results", results, "A run's tables, or the output of blockfold eval", reads_cells=False)
    command.add_argument(
        "words", nargs="*", metavar="FILE_OR_NAME", help="more files, and the results to draw"
    )
    command = add("eval", evaluate, "The results of a text of diagnostics on files")
    command.add_argument("more", nargs="*", metavar="file")
    command.add_argument("-e", dest="lines", action="append", default=[], metavar="LINE")
    command.add_argument("-f", dest="text_files", action="append", default=[], metavar="TEXT_FILE")
    command.add_argument("--only", action="append", default=[], metavar="NAME", help="a result to draw")
    command.add_argument("--region", action="append", default=[], metavar="AXIS=LOWER:UPPER")
    command = add("profile", profile, "The mean and the range of fields along a coordinate or a radius")
    command.add_argument("fields", nargs="+", help="fields or expressions")
    command.add_argument("--along", default="x", help="an axis, or radius (default: x)")
    command.add_argument("--centre", metavar="X,Y,Z", help="where the radius is 0")
    command.add_argument("--bins", type=int)
    command.add_argument("--weight", help="of the mean (default: volume)")
    command = add_plane("slice", slice_of, "A field in one plane")
    command.add_argument(
        "--at", action="append", default=[], metavar="AXIS=X", help="the plane (default: the middle of z)"
    )
    command = add_plane("project", project, "The integral of a field along an axis")
    command.add_argument("--along", metavar="AXIS", help="(default: z)")
    command.add_argument("--weight", help="draw the mean with this weight, such as 'density * volume'")
    return parser.parse_args()


def main() -> None:
    arguments = parse()
    try:
        if Path(arguments.output).suffix.lower() != ".png":
            sys.exit(f"blockfold-plot: {arguments.output}: the output needs a name that ends in .png")
        arguments.draw(arguments).savefig(arguments.output, dpi=100, bbox_inches="tight")
    except CommandError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"blockfold-plot: {error.filename or arguments.file}: {error.strerror or error}")
    except (BadInputError, ValueError, KeyError, csv.Error) as error:
        sys.exit(f"blockfold-plot: {arguments.file}: {error}")
