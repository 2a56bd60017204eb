import json

import pandas as pd
import pyproj
import pytest
import shapely
from shapely import LineString

import cutline
from cutline.analysis.roads import stretches_away_from
from cutline.tasks.roads import apls
from cutline.tasks.roads.apls import RoadGraph
from tests.made_up import street_grids, wkt_table
from tests.oracles import apls_by_networkx

STREET = [LineString([(0, 0), (100, 0)])]


def scored(truth, proposal, scale=1):
    return cutline.roads(wkt_table(truth), wkt_table(proposal), metres_per_unit=scale).models[0]


def geojson(lines):
    plane = pyproj.Proj(proj="aeqd", lon_0=20, lat_0=60, ellps="WGS84")
    degrees = shapely.transform(lines, lambda x, y: plane(x, y, inverse=True), interleaved=False)
    return json.dumps(
        {"type": "FeatureCollection", "features": [{"geometry": line.__geo_interface__} for line in degrees]}
    )


@pytest.mark.parametrize("seed", range(5))
def test_apls_equals_all_pairs_in_networkx(seed):
    networks = street_grids(6, seed)
    assert scored(*networks).apls == pytest.approx(apls_by_networkx(*networks), abs=1e-9)


def test_cases_worked_by_hand():
    assert (scored(STREET, STREET).apls, scored(STREET, []).apls) == (1, 0)
    # Of the routes between 0, 50 and 100 m, only the first survives a gap at 70 m.
    gap = scored(STREET, [LineString([(0, 0), (70, 0)]), LineString([(72, 0), (100, 0)])])
    assert (gap.truth_onto_proposal, gap.proposal_onto_truth, gap.apls) == pytest.approx((1 / 3, 1, 0.5))
    assert gap.f1 > 0.99
    assert scored(STREET, [LineString([(0, 2), (100, 2)])]).iou == pytest.approx(1 / 3, abs=0.01)
    assert scored(STREET, [LineString([(0, 2), (100, 2)])], scale=3).apls == 0


def test_degrees_are_projected_to_metres(saved):
    networks = street_grids(5)
    files = [saved(geojson(lines), f"{name}.geojson") for name, lines in zip("ab", networks, strict=True)]
    assert cutline.roads(*files).models[0].apls == pytest.approx(scored(*networks).apls, abs=1e-4)


def test_small_pixel_coordinates_in_geojson_are_not_degrees(saved):
    path = saved(json.dumps({"type": "FeatureCollection", "features": [{"geometry": STREET[0].__geo_interface__}]}))
    assert cutline.roads(path, wkt_table(STREET), metres_per_unit=1).models[0].apls == 1


def test_tiles_are_averaged():
    truth = pd.concat([wkt_table(STREET, "img1"), wkt_table(STREET, "img2")])
    proposal = pd.concat([wkt_table(STREET, "img1"), wkt_table([], "img2")])
    assert cutline.roads(truth, proposal, metres_per_unit=1).models[0].apls == 0.5


def test_sampling_is_stated_seeded_and_close(monkeypatch):
    tables = list(map(wkt_table, street_grids(10)))
    whole = cutline.roads(*tables, metres_per_unit=1).models[0].apls
    monkeypatch.setattr(apls, "ALL_PAIRS_UP_TO", 150)
    monkeypatch.setattr(apls, "SAMPLED_STARTS", 150)
    first, second = (cutline.roads(*tables, metres_per_unit=1) for _ in range(2))
    assert "seeded sample" in first.notes[-1]
    assert first.models[0].apls == second.models[0].apls == pytest.approx(whole, abs=0.04)


def test_unknown_units_and_bad_geometry_are_refused(saved):
    pixels = wkt_table(STREET)
    with pytest.raises(cutline.InputError, match="metres_per_unit"):
        cutline.roads(pixels, pixels)
    with pytest.raises(cutline.InputError, match="another file is in degrees"):
        cutline.roads(saved(geojson(STREET), "truth.geojson"), pixels, metres_per_unit=1)
    with pytest.raises(cutline.InputError, match="row 3"):
        cutline.roads(pixels, saved(pixels.to_csv(index=False) + "tile,LINESTRING (1\n"), metres_per_unit=1)


@pytest.mark.parametrize("metres", [1, 5, 20])
def test_a_short_gap_is_marked_and_a_wobble_is_not(metres):
    truth = shapely.linestrings([[(0, 0), (100, 0)], [(100, 0), (100, 80)]])
    broken = [[(1, 1), (40, 1)], [(40 + metres, 1), (101.5, 1)], [(101.5, 1), (101.5, 78)]]
    gaps = stretches_away_from(truth, RoadGraph(shapely.linestrings(broken)))
    assert shapely.length(gaps).tolist() == pytest.approx([metres])
