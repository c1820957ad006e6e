"""Small AthenaK and legacy VTK files of the meshes in layouts.py."""

import struct
from pathlib import Path

import numpy as np
from layouts import LOWER, UPPER, density

NGHOST = 2


def athenak_header(mesh, deck="", real=8, coarsening=1, time=0.25):
    lines = ["#--- PAR_DUMP ---", "<mesh>", f"nghost = {NGHOST}  # Default value added at run time"]
    for axis in range(3):
        lines += [f"nx{axis + 1}   = {mesh.root[axis] * coarsening}"]
        lines += [f"x{axis + 1}min = {LOWER[axis]}", f"x{axis + 1}max = {UPPER[axis]}"]
    lines += ["<meshblock>", *(f"nx{axis + 1} = {mesh.size[axis] * coarsening}" for axis in range(3))]
    deck = "\n".join([*lines, deck, "<par_end>\n"])
    keys = [f"time={time:.16e}", "cycle=7"]
    if coarsening > 1:
        keys += ["number of moments=1", f"coarsening factor={coarsening}"]
    keys += [f"size of location={real}", "size of variable=4"]
    lines = ["Athena binary output version=1.1", f"size of preheader={len(keys) + 1}", *keys]
    lines += ["number of variables=2", "variables:  dens  ener  ", f"header offset={len(deck)}\n"]
    return ("\n  ".join(lines) + deck).encode()


def athenak_block(mesh, block, ghosts=False, cut=None, real=8):
    """`cut` is the axis and the coordinate of a slice. A block that the slice misses has no bytes."""
    values = density(*mesh.middles(block, NGHOST * ghosts))
    ranges = []
    for axis in range(3):
        first = NGHOST if mesh.root[axis] > 1 and not ghosts else 0
        ranges.append([first, first + values.shape[2 - axis] - 1])
    if cut:
        axis, place = cut
        cell = np.searchsorted(mesh.faces(block, axis), place, "right") - 1
        if not 0 <= cell < mesh.size[axis]:
            return b""
        values = values.take([cell + NGHOST * ghosts], 2 - axis)
        ranges[axis] = [cell + NGHOST] * 2
    ends = [mesh.faces(block, axis)[[0, -1]] for axis in range(3)]
    record = struct.pack("=10i", *np.ravel(ranges), *block.location, block.level)
    return record + np.array(ends, f"f{real}").tobytes() + np.array([values, 2 * values], "f4").tobytes()


def athenak(path, mesh, blocks=None, ghosts=False, cut=None, real=8, **header):
    records = [
        athenak_block(mesh, b, ghosts, cut, real) for b in (mesh.blocks() if blocks is None else blocks)
    ]
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(athenak_header(mesh, real=real, **header) + b"".join(records))


def athenak_ranks(name, mesh, ranks, **options):
    blocks = mesh.blocks()
    for rank in range(ranks):
        share = blocks[len(blocks) * rank // ranks : len(blocks) * (rank + 1) // ranks]
        athenak(f"bin/rank_{rank:08}/{name}", mesh, share, **options)


def vtk(path, title, *parts):
    """A part is a line of text or an array, which is of floats unless it is big-endian already."""

    def encoded(part):
        if isinstance(part, str):
            return part.encode()
        array = np.asarray(part)
        return (array if array.dtype.byteorder in ">|" else array.astype(">f4")).tobytes()

    Path(path).write_bytes(b"\n".join(map(encoded, ["# vtk DataFile Version 2.0", title, "BINARY", *parts])))


def dimensions(lines):
    return "DIMENSIONS " + " ".join(str(len(line)) for line in lines)


def coordinates(lines):
    named = zip("XYZ", lines, strict=True)
    return [part for name, line in named for part in (f"{name}_COORDINATES {len(line)} float", line)]


def scalars(name, values):
    return [f"SCALARS {name} float", "LOOKUP_TABLE default", values]


def middles(line):
    return line if len(line) == 1 else (line[:-1] + line[1:]) / 2


def values_between(lines):
    return density(*np.meshgrid(*map(middles, lines[::-1]), indexing="ij")[::-1]).astype("f4")


def athena_vtk(mesh, ghosts=0, cut=None, stretch=None, name="a.block{}.out1.00000.vtk"):
    """`stretch` maps the faces along x1. `cut` is as for AthenaK."""
    for number, block in enumerate(mesh.blocks()):
        lines = [mesh.faces(block, axis, ghosts) for axis in range(3)]
        lines = [middles(line) if root == 1 else line for line, root in zip(lines, mesh.root, strict=True)]
        if stretch:
            lines[0] = stretch(lines[0])
        if cut:
            axis, place = cut
            faces = mesh.faces(block, axis)
            if not faces[0] <= place < faces[-1]:
                continue
            lines[axis] = middles(faces)[[np.searchsorted(faces, place, "right") - 1]]
        values = values_between(lines)
        vtk(
            name.format(number),
            "# Athena++ data at time=2.500000e-01  cycle=7  variables=cons ",
            *["DATASET RECTILINEAR_GRID", dimensions(lines), *coordinates(lines)],
            *[f"CELL_DATA {values.size}", *scalars("dens", values)],
            *["VECTORS mom float", np.stack([2 * values, -values, 4 * values], -1)],
        )


def cartesian_points(geometry, lines):
    x1, x2, x3 = np.meshgrid(*lines[::-1], indexing="ij")[::-1]
    if geometry == "polar":
        return np.stack([x1 * np.cos(x2), x1 * np.sin(x2), x3], -1)
    if geometry != "spherical":
        return np.stack([x1, x2, x3], -1)
    if len(lines[2]) == 1:
        return np.stack([x1 * np.sin(x2), x1 * np.cos(x2), 0 * x1], -1)
    return np.stack([x1 * np.sin(x2) * np.cos(x3), x1 * np.sin(x2) * np.sin(x3), x1 * np.cos(x2)], -1)


def idefix(path, geometry, lines, named=True, native=True):
    """Old versions have no native coordinates, and older ones do not name the geometry."""
    is_curved = geometry in ("polar", "spherical")
    code = ["cartesian", "polar", "spherical", "cylindrical"].index(geometry)
    parts = [f"DATASET {'STRUCTURED' if is_curved else 'RECTILINEAR'}_GRID"]
    if named:
        parts += [f"FIELD FieldData {9 if native else 3}", "GEOMETRY 1 1 int", np.array([code], ">i4")]
        parts += ["PERIODICITY 1 3 int", np.zeros(3, ">i4"), "TIME 1 1 float", [0.25]]
    for kind, rows in [("L", lines), ("C", map(middles, lines))] if named and native else []:
        for number, row in enumerate(rows, 1):
            parts += [f"X{number}{kind}_NATIVE_COORDINATES 1 {len(row)} float", row]
    points = cartesian_points(geometry, lines)
    parts += [dimensions(lines)]
    parts += [f"POINTS {points.size // 3} float", points] if is_curved else coordinates(lines)
    values = values_between(lines)
    parts += [f"CELL_DATA {values.size}\n", *scalars("RHO", values), *scalars("VX1", -values)]
    vtk(path, "Idefix 2.1.02 VTK Data", *parts)
