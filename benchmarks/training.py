"""Default `train` beside fastai's `fine_tune(4)`."""

from accuracy import ma_mrr, peer_ma_mrr
from harness import KEEPS_PEERS, SETS, WORK, florula, model_for, peer, record, show, table_of


def fastai(name):
    scores, seconds = WORK / f"{name}-fastai.npz", WORK / f"{name}-fastai.txt"
    if not (KEEPS_PEERS and seconds.exists()):
        seconds.write_text(peer("fastai_fine_tune", table_of(name, "train"), table_of(name, "test"), scores).output)
    return float(seconds.read_text().split()[-1]), peer_ma_mrr(scores, name)


def main():
    rows = []
    for name in SETS:
        theirs, their_score = fastai(name)
        model_for(name)  # the graph is compiled once a computer, and is not timed
        ours = florula("train", table_of(name, "train"), "-o", WORK / "timed", "--force", "--no-cache").seconds
        rows.append(
            [name, f"{ours:.1f}", f"{theirs:.0f}", f"{theirs / ours:.1f}", ma_mrr(name, "default"), their_score]
        )
    show("Training", ["Set", "Florula, s", "fastai, s", "Ratio", "Florula MA-MRR", "fastai MA-MRR"], rows)
    record("training", rows)


if __name__ == "__main__":
    main()
