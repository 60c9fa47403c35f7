"""Fetching a backbone by name: timm's own, `hf-hub:NAME`, or a local folder."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

import timm
import torch
from timm.models import get_pretrained_cfg, load_model_config_from_hf, split_model_name_tag
from timm.models._hub import load_model_config_from_path

from florula.encoding.network import Embedder
from florula.encoding.spec import NetworkSpec, Pooling
from florula.errors import FlorulaError


def _describe(name: str) -> tuple[str, str, dict[str, Any], dict[str, Any]]:
    """The name to give timm, the architecture, its arguments, and its preprocessing and licence."""
    if Path(name).is_dir():
        config, architecture, arguments = load_model_config_from_path(name)
        return f"local-dir:{name}", architecture, arguments, config
    if name.startswith("hf-hub:"):
        config, architecture, arguments = load_model_config_from_hf(name.removeprefix("hf-hub:"))
        return name, architecture, arguments, config
    if not timm.is_model(name):
        raise FlorulaError(
            f"'{name}' is not a backbone. Give a timm name such as convnext_tiny.fb_in22k, "
            "hf-hub:OWNER/NAME, or a folder that holds config.json and model.safetensors."
        )
    return name, name, {}, get_pretrained_cfg(name).to_dict()


def _load(name: str, size: int, pooling: Pooling) -> Embedder:
    source, architecture, arguments, config = _describe(name)
    if config.get("fixed_input_size") or "img_size" in arguments:
        arguments = {**arguments, "img_size": size}
    arguments = {key: value for key, value in arguments.items() if key != "num_classes"}
    body = timm.create_model(source, pretrained=True, num_classes=0, **arguments)
    has_class_token = getattr(body, "cls_token", None) is not None and getattr(body, "global_pool", "") == "token"
    spec = NetworkSpec(
        backbone=Path(name).resolve().name if Path(name).is_dir() else name,
        architecture=architecture if source == architecture else split_model_name_tag(architecture)[0],
        arguments=arguments,
        size=size,
        mean=list(body.pretrained_cfg["mean"]),
        std=list(body.pretrained_cfg["std"]),
        pooling=pooling if has_class_token else "pooled",
        width=0,
        licence=config.get("license") or "not stated by its publisher",
    )
    return Embedder(body, spec).eval()


def load_backbone(name: str, size: int, pooling: Pooling) -> Embedder:
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        network = _load(name.removeprefix("local-dir:"), size, pooling)
        with torch.no_grad():
            width = network(torch.zeros(1, size, size, 3, dtype=torch.uint8)).shape[1]
    except FlorulaError:
        raise
    except Exception as error:  # timm, the hub client and torch each have their own
        reason = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise FlorulaError(
            f"The backbone '{name}' could not be loaded at {size} px: {reason} "
            "(A hub backbone needs the internet once; offline, give --backbone a local folder.)"
        ) from error
    network.spec = replace(network.spec, width=width)
    return network
