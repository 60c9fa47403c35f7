"""A backbone as one torch module, from uint8 pixels to an embedding."""

from pathlib import Path
from typing import Any

import timm
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from florula.encoding import alexnet, clip
from florula.encoding.spec import NetworkSpec


def architecture(name: str, arguments: dict[str, Any]) -> Any:
    """The network with random weights and no classifier."""
    if name == alexnet.NAME:
        return alexnet.AlexNet(pretrained=False)
    if name == clip.NAME:
        return clip.ImageTower(arguments)
    return timm.create_model(name, pretrained=False, **{**arguments, "num_classes": 0})


class Embedder(nn.Module):
    mean: Tensor
    scale: Tensor

    def __init__(self, body: Any, spec: NetworkSpec) -> None:
        super().__init__()
        self.body = body
        self.spec = spec
        self.register_buffer("mean", 255 * torch.tensor(spec.mean).view(1, 3, 1, 1), persistent=False)
        self.register_buffer("scale", 1 / (255 * torch.tensor(spec.std).view(1, 3, 1, 1)), persistent=False)

    def forward(self, pixels: Tensor) -> Tensor:
        """[n, size, size, 3] in 0..255 to [n, width]."""
        features = self.body.forward_features((pixels.permute(0, 3, 1, 2).float() - self.mean) * self.scale)
        if self.spec.pooling == "tokens":
            return torch.cat([features[:, 0], features[:, self.body.num_prefix_tokens :].mean(1)], dim=1)
        return self.body.forward_head(features, pre_logits=True)

    def save(self, path: Path) -> None:
        """Matrices go in half precision; biases and running statistics, which can overflow it, do not."""
        weights = {
            name: (value.half() if value.ndim > 1 and value.is_floating_point() else value).cpu().contiguous()
            for name, value in self.body.state_dict().items()
        }
        save_file(weights, path)

    @classmethod
    def restore(cls, spec: NetworkSpec, path: Path) -> "Embedder":
        body = architecture(spec.architecture, spec.arguments)
        body.load_state_dict(load_file(path))
        return cls(body, spec).eval()
