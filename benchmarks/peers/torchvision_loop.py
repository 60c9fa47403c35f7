"""A plain fp32 fine-tuning loop: torchvision_loop.py TABLE BACKBONE SIZE. Prints its warm photos a second."""

import csv
import sys
import time
from pathlib import Path

import timm
import torch
from PIL import Image
from torchvision.transforms import v2

table, backbone, size = Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])
with table.open(encoding="utf-8") as file:
    rows = list(csv.DictReader(file))
species = sorted({row["species"] for row in rows})
steps = [v2.RandomResizedCrop(size), v2.RandomHorizontalFlip(), v2.ColorJitter(0.125, 0.5, 0.5, 0.2)]
transform = v2.Compose(
    [*steps, v2.ToImage(), v2.ToDtype(torch.float32, scale=True), v2.Normalize([0.5] * 3, [0.5] * 3)]
)


class Photos(torch.utils.data.Dataset):
    def __len__(self):
        return len(rows)

    def __getitem__(self, index):
        return transform(Image.open(table.parent / rows[index]["path"]).convert("RGB")), species.index(
            rows[index]["species"]
        )


network = timm.create_model(backbone, pretrained=True, num_classes=len(species)).train()
optimiser = torch.optim.Adam(network.parameters(), 1e-4)
times = []
for pixels, labels in torch.utils.data.DataLoader(Photos(), 32, shuffle=True, drop_last=True):
    torch.nn.functional.cross_entropy(network(pixels), labels).backward()
    optimiser.step()
    optimiser.zero_grad()
    times.append(time.perf_counter())
print(32 * (len(times) - 1) / (times[-1] - times[0]))
