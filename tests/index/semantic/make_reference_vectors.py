"""Write what sentence-transformers makes of a few texts, for `test_encoder.py` to compare kbtray's runtime with.

It needs PyTorch, so run it apart from the project: `python -m tests.index.semantic.make_reference_vectors`.
"""

from pathlib import Path

import numpy as np

from tests.support.sample_notes import ARTICLE, NOTES

# The longest is several times the window that most of Granite's layers see.
TEXTS = [
    "猫",
    "looking after a kitten",
    NOTES["sleep"],
    NOTES["bread"],
    "naïve 🙂 x_1 = f(2)\n\t《引》",
    ARTICLE[:500],
]
MODELS = (
    "ibm-granite/granite-embedding-97m-multilingual-r2",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
)


def file_of(model):
    return Path(__file__).with_name("reference_vectors") / f"{Path(model).name}.npy"


if __name__ == "__main__":
    from sentence_transformers import SentenceTransformer

    for name in MODELS:
        vectors = SentenceTransformer(name).float().encode(TEXTS, normalize_embeddings=True)
        np.save(file_of(name), vectors.astype(np.float16))
