"""The BdLAN paper's table 5 and figure 2."""

from dataclasses import asdict

from mlcore import recipes
from mlcore.experiments import drawing
from mlcore.experiments.runs import Runs, percents, table
from mlcore.settings import adjusted

ABLATIONS: dict[str, dict[str, object]] = {
    "BdLAN": {},
    "without BERTdoc": {"reading": "learnt"},
    "without the doc encoder": {"lstm": False},
    "without label embeddings": {"label_vectors": False},
    "without doc-label attention": {"attention": False},
    "BERTdoc to EMBdoc": {"reading": "fixed"},
}
MEASURES = ["micro_P", "micro_R", "micro_F1"]
SCALES = (0.5, 1, 2)


def study(runs: Runs) -> list[str]:
    ablations, sizes = [], []
    settings = asdict(adjusted(recipes.RECIPES["bdlan"].settings, runs.settings))
    with drawing.figure(runs.out / "bdlan-sensitivity.png", len(runs.banks), 2) as axes:
        for row, bank in zip(axes, runs.banks, strict=True):
            for name, changes in ABLATIONS.items():
                result = runs.get(bank, "bdlan", None, **changes)
                ablations.append([bank.name, name, f"{result['hamming']:.4f}", *percents(result, MEASURES)])
            for own, setting in zip(row, ("hidden", "length"), strict=True):
                values = [int(settings[setting] * scale) for scale in SCALES]
                results = [runs.get(bank, "bdlan", None, **{setting: value}) for value in values]
                drawing.lines(
                    own, bank.name, setting, {"micro-F1": (values, [100 * one["micro_F1"] for one in results])}
                )
                sizes += [
                    [bank.name, setting, value, *percents(one, MEASURES)]
                    for value, one in zip(values, results, strict=True)
                ]
    return [
        table("Ablations", ["Bank", "Model", "Hamming loss", *MEASURES], ablations),
        table("Sensitivity", ["Bank", "Setting", "Value", *MEASURES], sizes),
        "![](bdlan-sensitivity.png)",
    ]
