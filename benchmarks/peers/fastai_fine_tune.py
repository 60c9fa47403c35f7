"""fastai as its tutorial has it: fastai_fine_tune.py TRAIN TEST OUTPUT.npz. Prints the training's seconds."""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from fastai.vision.all import ImageDataLoaders, Resize, aug_transforms, set_seed, vision_learner

train, test = map(Path, sys.argv[1:3])
set_seed(0)
started = time.perf_counter()
loaders = ImageDataLoaders.from_df(
    pd.read_csv(train),
    train.parent,
    valid_pct=0,
    fn_col="path",
    label_col="species",
    item_tfms=Resize(224),
    batch_tfms=aug_transforms(),
    bs=32,
)
learner = vision_learner(loaders, "convnext_tiny.fb_in22k")
with learner.no_bar(), learner.no_logging():
    learner.fine_tune(4, 0.004)
    seconds = time.perf_counter() - started
    scores, _ = learner.get_preds(dl=loaders.test_dl(pd.read_csv(test)))
np.savez(sys.argv[3], scores=scores.numpy(), species=np.array(list(loaders.vocab)))
print(seconds)
