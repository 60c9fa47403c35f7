"""Running a network on CUDA or Apple's MPS."""

import numpy as np
import torch
from numpy.typing import NDArray

from florula.encoding.network import Embedder
from florula.photos.views import Pixels


class TorchRuntime:
    lanes = 1
    batch = 64

    def __init__(self, network: Embedder, device: str) -> None:
        self._device = torch.device(device)
        self._network = network.to(self._device).eval()
        self.name = f"{self._device.type}-half"

    def __call__(self, pixels: Pixels) -> NDArray[np.float32]:
        batch = torch.from_numpy(pixels).to(self._device)
        with torch.inference_mode():
            with torch.autocast(self._device.type, torch.float16):
                vectors = self._network(batch)
            if not vectors.isfinite().all():  # some networks overflow half precision
                vectors = self._network(batch)
        return vectors.float().cpu().numpy()
