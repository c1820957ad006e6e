"""`diff --coarsen` on netCDF's axes, which may fall, and whose positions need not be the cells' middles."""

import numpy as np
import pytest
from climate import EARTH, LATITUDES, LONGITUDES, TAS, areas, axis, noise, write
from test_coarsen import coarsened, not_compared

FINE_LATITUDES = np.interp(np.arange(15) / 2, range(8), LATITUDES)
FINE_LONGITUDES = np.linspace(LONGITUDES[0], LONGITUDES[-1], 37)
FINE_TAS = noise(3, 14, 36)
FINE = {
    **axis("time", [1, 2, 3, 4], units="days since 2001-01-01"),
    **axis("lat", FINE_LATITUDES, units="degrees_north"),
    **axis("lon", FINE_LONGITUDES, units="degrees_east"),
    "tas": ("time lat lon", FINE_TAS),
}


def test_averages_by_area():
    write("a", EARTH)
    write("b", FINE | {"lat": ("lat", FINE["lat"][1] + 1, FINE["lat"][2])})
    coarse = areas(LATITUDES, LONGITUDES)
    sums = (FINE_TAS * areas(FINE_LATITUDES, FINE_LONGITUDES)).reshape(3, 7, 2, 12, 3).sum((2, 4))
    errors = abs(sums / coarse - TAS)
    result = coarsened("b a", "tas")
    assert [result["linf"], result["volume_l1"]] == pytest.approx(
        [errors.max(), (errors * coarse).sum()], 1e-11
    )
    result = coarsened("b a --region lat=-30:27.5,lon=-60:60", "tas")
    assert result["l1"] == pytest.approx(errors[:, 3:6][..., [0, 1, 10, 11]].sum(), 1e-11)


def test_coordinates_of_no_known_kind_weigh_by_width():
    write("a", {**axis("x", [0, 4]), "u": ("x", [1.0])})
    write("b", {**axis("x", [0, 1, 4]), "u": ("x", [1.0, 5])})
    not_compared("a b u --coarsen", "--trust-volumes")
    assert coarsened("a b --trust-volumes", "u")["linf"] == 3


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (axis("lat", FINE_LATITUDES[::-1], units="degrees_north"), "opposite directions along lat"),
        (axis("time", range(7)) | {"tas": ("time lat lon", noise(6, 14, 36))}, "steps in time differ"),
        (
            {"area": ("lat lon", noise(14, 36)), "tas": (*FINE["tas"], {"cell_measures": "area: area"})},
            "they are a field of their own",
        ),
    ],
)
def test_refusals(change, cause):
    write("a", EARTH)
    write("b", FINE | change)
    not_compared("a b tas --coarsen", cause)
