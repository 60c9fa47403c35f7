import pytest
import timm
import torch

from florula.encoding.network import Embedder
from florula.encoding.spec import NetworkSpec


@pytest.mark.parametrize(
    "arguments", [{}, {"qkv_bias": False}, {"qk_norm": True}, {"reg_tokens": 4, "init_values": 0.5}]
)
@pytest.mark.parametrize("is_gated", [False, True])
def test_the_lean_class_token_is_the_whole_networks(arguments, is_gated):
    torch.manual_seed(0)
    body = timm.create_model("test_vit", img_size=64, num_classes=0, **arguments)
    body.blocks[-1].attn.gate = torch.nn.Linear(body.embed_dim, body.embed_dim) if is_gated else None
    for parameter in body.parameters():  # biases start at 0, which would hide a misplaced one
        parameter.data += 0.2 * torch.randn_like(parameter)
    lean = Embedder(body, NetworkSpec("", "", {}, 64, [0] * 3, [1] * 3, "lean", 0, ""))
    pixels = torch.randint(256, (2, 64, 64, 3))
    whole = body.forward_features(pixels.permute(0, 3, 1, 2) / 255)[:, 0]
    assert torch.cosine_similarity(lean(pixels).chunk(2, dim=1)[0], whole).tolist() == pytest.approx([1, 1], abs=1e-5)
