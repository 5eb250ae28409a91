"""A judge that shares nothing with the product: a natural language inference model.

Transformers needs other versions of some libraries, so the judge runs in a Python of its own:

    python -m venv ../judge && ../judge/bin/pip install torch transformers
"""

import json
import subprocess
import sys
from typing import NamedTuple

MODEL = "cross-encoder/nli-deberta-v3-base"


class Inference(NamedTuple):
    contradiction: float
    entailment: float
    neutral: float


class Judge:
    def __init__(self, python, notes):
        """Verdicts are kept in the file `notes`, so that a resumed run does not wait for them."""
        self._python, self._notes, self._child = python, notes, None
        lines = notes.read_text("utf-8").splitlines() if notes.exists() else []
        self._known = {(premise, claim): rest for premise, claim, *rest in map(json.loads, lines)}

    def __call__(self, premise, claim):
        if (premise, claim) not in self._known:
            self._child = self._child or subprocess.Popen(
                [self._python, __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
            )
            print(json.dumps([premise, claim]), file=self._child.stdin, flush=True)
            if not (answer := self._child.stdout.readline()):
                raise SystemExit(f"The judge stopped.\n{__doc__}")
            shares = self._known[premise, claim] = json.loads(answer)
            with self._notes.open("a", encoding="utf-8") as notes:
                print(json.dumps([premise, claim, *shares]), file=notes)
        return Inference(*self._known[premise, claim])


def serve():
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    torch.set_num_threads(1)
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForSequenceClassification.from_pretrained(MODEL).eval()
    order = [model.config.label2id[label] for label in Inference._fields]
    for line in sys.stdin:
        pair = tokenizer(*json.loads(line), truncation=True, max_length=384, return_tensors="pt")
        with torch.inference_mode():
            print(json.dumps(model(**pair).logits[0].softmax(0)[order].tolist()), flush=True)


if __name__ == "__main__":
    serve()
