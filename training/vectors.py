"""Make the shipped table of word pieces' vectors, after the method of model2vec.

Each piece of paraphrase-multilingual-MiniLM-L12-v2 (Reimers and Gurevych 2020, Apache-2.0) goes
through that model alone. The results are centred, cut to their principal components and rounded
to bytes. It needs torch and transformers, and five CPU minutes. Run: python -m training.vectors
"""

import json
from pathlib import Path

import numpy as np

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DIMENSIONS = 96
TABLE = Path(__file__).parents[1] / "genrecrawl/data/models/vectors.npz"
_BATCH = 2048


def encode_pieces() -> tuple[list[tuple[str, float]], np.ndarray]:
    """Each piece with its log probability, and its vector."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer, model = AutoTokenizer.from_pretrained(MODEL), AutoModel.from_pretrained(MODEL).eval()
    vocabulary = json.loads(tokenizer.backend_tokenizer.to_str())["model"]["vocab"]
    start, end, found = tokenizer.cls_token_id, tokenizer.sep_token_id, []
    with torch.inference_mode():
        for pieces in torch.arange(len(vocabulary)).split(_BATCH):
            texts = [torch.full_like(pieces, start), pieces, torch.full_like(pieces, end)]
            found.append(model(input_ids=torch.stack(texts, 1)).last_hidden_state.mean(1).numpy())
    return vocabulary, np.concatenate(found)


def save_table(vocabulary: list[tuple[str, float]], vectors: np.ndarray) -> None:
    rows: dict[str, int] = {}  # in lower case; of several spellings, the commonest
    for row in sorted(range(len(vocabulary)), key=lambda row: -vocabulary[row][1]):
        piece, log_probability = vocabulary[row]
        if log_probability < 0 and any(map(str.isalnum, piece)):
            rows.setdefault(piece.lower(), row)
    kept = vectors[list(rows.values())].astype(np.float32)
    kept -= kept.mean(axis=0)
    _, components = np.linalg.eigh(kept.T @ kept)
    kept = kept @ components[:, : -DIMENSIONS - 1 : -1]
    np.savez(
        TABLE,
        pieces=np.frombuffer("\n".join(rows).encode(), np.uint8),
        surprise=np.array([-vocabulary[row][1] for row in rows.values()], np.float16),
        vectors=(127 * kept / np.quantile(abs(kept), 0.9999)).round().clip(-127, 127).astype("i1"),
    )


if __name__ == "__main__":
    save_table(*encode_pieces())
