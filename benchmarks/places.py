"""Detection and road networks, each as a whole process."""

from benchmarks.timing import cutline_process, heading, process, row, shown, times
from tests.made_up import coco_pair, street_grids, wkt_table

COCO = "import sys; from tests.oracles import coco_statistics; coco_statistics(*sys.argv[1:])"
ROADS = "from tests.made_up import street_grids; from tests.oracles import *; apls_by_networkx(*street_grids(45, 32))"


def many_boxes(folder):
    return coco_pair(folder, 5000, 110, classes=80, seed=31)


def many_roads(folder):
    networks = [folder / "truth.csv", folder / "proposal.csv"]
    for path, lines in zip(networks, street_grids(45, 32), strict=True):
        wkt_table(lines).to_csv(path, index=False)
    return networks


def run(folder):
    heading("Detection and roads", "Task", "Cutline", "Peak memory", "Peer", "Its time", "Faster by")
    pair, networks = many_boxes(folder), many_roads(folder)
    for title, arguments, name, script in (
        ("5,000 images, 500k detections", ["detection", *pair], "pycocotools", [COCO, *pair]),
        ("2,025 junctions", ["roads", *networks, "--metres-per-unit", 1], "NetworkX", [ROADS]),
    ):
        (own, peak), (peer, _) = cutline_process(*arguments, repeats=2), process("-c", *script)
        row(title, shown(own), f"{peak / 1e6:,.0f} MB", name, shown(peer), times(peer / own))
