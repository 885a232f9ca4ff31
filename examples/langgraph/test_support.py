import os
from pathlib import Path

import hearsay
from support import TOOLS, answer


def test_ready_to_ship(tmp_path: Path) -> None:
    run = hearsay.run(os.environ["RELEASE"], answer, TOOLS, out=tmp_path)
    run.review(os.environ["READER"])
    run.require("group_pass_rate.low>=85%", "disputed_rate.high<15%")
