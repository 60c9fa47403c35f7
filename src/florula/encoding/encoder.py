"""An encoder: a network and the view that it takes of a photo."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from florula.checksums import key_of
from florula.encoding.bundle import WEIGHTS, Bundle, Precision
from florula.encoding.pipeline import Embedded, Runtime, embed_photos
from florula.encoding.shards import EmbeddingCache
from florula.photos.decoding import DECODER_VERSION
from florula.photos.files import Source
from florula.photos.views import View
from florula.threads import cores


@dataclass(frozen=True)
class Compute:
    """Where embeddings are worked out, and where they are kept."""

    device: str = "cpu"
    cache: Path | None = None


@dataclass
class Encoder:
    bundle: Bundle
    view: View
    _runtimes: dict[str, Runtime] = field(default_factory=dict, repr=False)
    _precision: Precision | None = None
    _lock: threading.RLock = field(default_factory=threading.RLock, repr=False)

    @property
    def key(self) -> str:
        return key_of(self.bundle.key, asdict(self.view), DECODER_VERSION)

    @property
    def precision(self) -> Precision:
        """What this processor runs the graph in."""
        from florula.encoding.precision import choose_precision

        with self._lock:
            self._precision = self._precision or choose_precision(self.bundle)
            return self._precision

    def runtime(self, device: str) -> Runtime:
        with self._lock:
            if device not in self._runtimes:
                self._runtimes[device] = self._open(device)
            return self._runtimes[device]

    def _open(self, device: str) -> Runtime:
        if device == "cpu":
            from florula.encoding.precision import open_graph

            return open_graph(self.bundle, self.precision)
        from florula.encoding.gpu import TorchRuntime
        from florula.encoding.network import Embedder

        return TorchRuntime(Embedder.restore(self.bundle.network, self.bundle.file(WEIGHTS)), device)

    def embed(self, sources: Sequence[Source], compute: Compute) -> Iterator[Embedded]:
        if compute.device == "cpu":
            name, batch, lanes = str(self.precision), 1, cores()
        else:
            runtime = self.runtime(compute.device)
            name, batch, lanes = runtime.name, runtime.batch, runtime.lanes
        cache = EmbeddingCache(compute.cache / f"{self.key}-{name}") if compute.cache else None
        try:
            yield from embed_photos(sources, self.view, lambda: self.runtime(compute.device), cache, batch, lanes)
        finally:
            if cache:
                cache.close()
