"""Fine-tuning steps beside a plain fp32 torchvision loop on the same network, at batch 32."""

import re

from harness import WORK, florula, peer, rows_of, show, table_of, write_rows

rows = []
for backbone, size, photos in (("inception_resnet_v2.tf_in1k", 299, 128), ("resnet18.a1_in1k", 227, 384)):
    table = write_rows(WORK / "tuning.csv", rows_of(table_of("santa-cruz", "train"))[::2][:photos])
    settings = {
        "epochs": 1,
        "batch": 32,
        "size": size,
        "validation_share": 0,
        "precision": "float",
        "reference_photos": 0,
    }
    changes = [f"--set={key}={value}" for key, value in settings.items()]
    run = florula(
        "train", table, "-o", WORK / "timed", "--force", "--recipe", "neuon-2023", "--backbone", backbone, *changes
    )
    ours, waiting = map(float, re.search(r"at ([\d.]+) photos/s, with ([\d.]+)%", run.notices).groups())
    theirs = float(peer("torchvision_loop", table, backbone, size).output)
    rows.append([f"{backbone} at {size} px", f"{ours:.1f}", f"{theirs:.1f}", f"{ours / theirs:.2f}", f"{waiting}%"])
show("Fine-tuning, photos a second", ["Network", "Florula", "Plain loop", "Ratio", "Time getting data"], rows)
