"""A backbone as one torch module, from uint8 pixels to an embedding."""

from pathlib import Path
from typing import Any

import timm
import torch
from safetensors.torch import load_file, save_file
from timm.layers import Attention
from timm.models.vision_transformer import Block, VisionTransformer
from torch import Tensor, nn
from torch.nn import functional

from florula.encoding import alexnet, clip
from florula.encoding.spec import NetworkSpec


def architecture(name: str, arguments: dict[str, Any]) -> Any:
    """The network with random weights and no classifier."""
    if name == alexnet.NAME:
        return alexnet.AlexNet(pretrained=False)
    if name == clip.NAME:
        return clip.ImageTower(arguments)
    return timm.create_model(name, pretrained=False, **{**arguments, "num_classes": 0})


def can_be_lean(body: Any) -> bool:
    """Only timm's plain transformer is known well enough to run part of a block."""
    return (
        type(body) is VisionTransformer and type(body.blocks[-1]) is Block and type(body.blocks[-1].attn) is Attention
    )


def _lean_features(body: Any, scaled: Tensor) -> Tensor:
    tokens = body.blocks[:-1](body.norm_pre(body._pos_embed(body.patch_embed(scaled))))
    last, attention = body.blocks[-1], body.blocks[-1].attn
    queries, keys, values = (
        attention.qkv(last.norm1(tokens)).unflatten(2, (3, attention.num_heads, -1)).permute(2, 0, 3, 1, 4)
    )
    attended = functional.scaled_dot_product_attention(
        attention.q_norm(queries[:, :, :1]), attention.k_norm(keys), values
    )
    first = tokens[:, :1] + last.ls1(attention.proj(attention.norm(attended.transpose(1, 2).flatten(2))))
    first = first + last.ls2(last.mlp(last.norm2(first)))
    parts = body.norm(first)[:, 0], body.norm(tokens[:, body.num_prefix_tokens :]).mean(1)
    # Each part at the length of a normalised token, which half precision and int8 both hold well.
    return torch.cat(
        [part * part.float().square().mean(1, keepdim=True).rsqrt().to(part.dtype) for part in parts], dim=1
    )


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
        scaled = (pixels.permute(0, 3, 1, 2).to(self.mean.dtype) - self.mean) * self.scale
        if self.spec.pooling == "lean":
            return _lean_features(self.body, scaled)
        features = self.body.forward_features(scaled)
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
