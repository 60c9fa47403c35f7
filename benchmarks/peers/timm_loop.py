"""The plain timm loop: timm_loop.py TABLE BACKBONE fp32|bf16 OUTPUT.csv. Prints the loop's seconds."""

import csv
import sys
import time
from pathlib import Path

import timm
import torch
from PIL import Image


def batches(paths, network):
    transform = timm.data.create_transform(224, crop_pct=1.0, interpolation="bicubic")
    for start in range(0, len(paths), 16):
        yield network(torch.stack([transform(Image.open(path).convert("RGB")) for path in paths[start : start + 16]]))


if __name__ == "__main__":
    table, backbone, precision, output = sys.argv[1:]
    with Path(table).open(encoding="utf-8") as file:
        paths = [Path(table).parent / row["path"] for row in csv.DictReader(file)]
    network = timm.create_model(backbone, pretrained=True, img_size=224, num_classes=51).eval()
    started = time.perf_counter()
    with torch.inference_mode(), torch.autocast("cpu", torch.bfloat16, enabled=precision == "bf16"):
        best = torch.cat([logits.softmax(1).topk(5).indices for logits in batches(paths, network)])
    with Path(output).open("w", newline="") as file:
        csv.writer(file).writerows([path, *row] for path, row in zip(paths, best.tolist(), strict=True))
    print(time.perf_counter() - started)
