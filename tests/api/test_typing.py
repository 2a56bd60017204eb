import os
import re
import subprocess
import sys
import venv

from tests.made_up import SAMPLES

PROGRAM = """
import numpy as np
import cutline

y, scores = np.array([0, 1]), [0.1, 0.9]
result: cutline.Result[cutline.ModelResult] = cutline.evaluate(y, scores, weight=np.ones(2))
recall: float = cutline.evaluate(y_true=y, y_score={"a": scores}).models[0].recall
macro: float = cutline.compare("a.csv").models[0].macro_f1
cutline.choose(y, scores, min_recall=0.9).policy.save("policy.json")
cutline.explore(y, scores).threshold = 0.3
cutline.evalute(y, scores)  # wrong
cutline.choose(y, scores, min_recall="high")  # wrong
cutline.choose(y, scores, nonsense=3)  # wrong
cutline.evaluate(y, scores).models[0].recal  # wrong
result.plot("rock")  # wrong
"""


def test_mypy_rejects_typos_from_an_installed_wheel(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=SAMPLES.parent, check=True
    )
    venv.create(tmp_path / "env")
    site = next((tmp_path / "env").glob("lib/*/site-packages"))
    subprocess.run([sys.executable, "-m", "zipfile", "-e", next(tmp_path.glob("*.whl")), site], check=True)
    # Its dependencies are borrowed, and come after the wheel on the path.
    (site / "borrowed.pth").write_text("\n".join(path for path in sys.path if path.endswith("site-packages")))
    (tmp_path / "program.py").write_text(PROGRAM)
    command = [
        sys.executable,
        "-m",
        "mypy",
        "--strict",
        "--python-executable",
        tmp_path / "env/bin/python",
        "program.py",
    ]
    found = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, env=os.environ | {"PYTHONPATH": ""})
    wrong = {str(number) for number, line in enumerate(PROGRAM.splitlines(), 1) if "# wrong" in line}
    assert set(re.findall(r"^program.py:(\d+): error", found.stdout, re.MULTILINE)) == wrong, found.stdout
