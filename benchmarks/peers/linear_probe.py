"""The usual linear probe: linear_probe.py TRAIN TEST OUTPUT.npz. Saves its test scores."""

import csv
import sys
from pathlib import Path

import numpy as np
import timm
import torch
from sklearn.linear_model import LogisticRegression
from timm_loop import batches

network = timm.create_model("vit_base_patch14_dinov2.lvd142m", pretrained=True, img_size=224, num_classes=0).eval()


def features(table):
    with table.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    with torch.inference_mode(), torch.autocast("cpu", torch.bfloat16):
        found = torch.cat(list(batches([table.parent / row["path"] for row in rows], network)))
    return found.float().numpy(), [row["species"] for row in rows]


probe = LogisticRegression(max_iter=2000).fit(*features(Path(sys.argv[1])))
np.savez(sys.argv[3], scores=probe.decision_function(features(Path(sys.argv[2]))[0]), species=probe.classes_)
