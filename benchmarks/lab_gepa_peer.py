"""gepa with its default settings, for lab_gepa.py, which makes the calls and marks the replies."""

import json
import sys

import gepa
from gepa.adapters.default_adapter.default_adapter import EvaluationResult

PROMPT, TRAINING, VALIDATION, CALLS = json.loads(sys.argv[1])
PARENT, sys.stdout = sys.stdout, sys.stderr
marks, paid = {}, 0


def ask(*request):
    print(json.dumps(request), file=PARENT, flush=True)
    if not (answer := sys.stdin.readline()):
        raise SystemExit
    return json.loads(answer)


def agent(messages):
    global paid
    prompt, question = (each["content"] for each in messages)
    reply, score, why, paid = ask("agent", prompt, question)
    marks[question, reply] = score, why
    return reply


def evaluate(case, reply):
    score, why = marks[case["input"], reply]
    feedback = "Right." if score else f"Wrong. The right reply is '{case['answer']}'. {why}"
    return EvaluationResult(score / 100, feedback)


result = gepa.optimize(
    {"system_prompt": PROMPT},
    TRAINING,
    VALIDATION,
    task_lm=agent,
    evaluator=evaluate,
    reflection_lm=lambda prompt: ask("reflect", prompt),
    stop_callbacks=[lambda state: paid >= CALLS],
    # Repeats are free, so this only ends a search that has nothing new to try.
    max_metric_calls=3 * CALLS,
)
ask("best", result.best_candidate["system_prompt"])
