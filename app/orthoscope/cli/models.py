"""`orthoscope evaluate`, `train` and `install` for landmarks, and `rollback`."""

import hashlib
import json
from argparse import Namespace
from importlib.util import find_spec
from pathlib import Path

from orthoscope import embedded
from orthoscope.cli import landmark_scores
from orthoscope.core.errors import FileAccessError, InvalidArgumentError
from orthoscope.core.runner import default_repository
from orthoscope.landmarks.card import MODELS, read_card
from orthoscope.training.landmarks import evaluation
from orthoscope.training.landmarks.dataset import divided, read_cases
from orthoscope.training.landmarks.install import install
from orthoscope.training.repository import roll_back

RUN = "run.json"
ROLLBACKS = {
    "landmarks": MODELS,
    "crossbite": ("crossbite",),
    "diagnosis": ("mandible_all", "mandible_angles"),
    "extraction": ("extraction",),
}


def train_landmarks(arguments: Namespace) -> int:
    if not all(map(find_spec, ("torch", "timm", "onnx"))):
        raise InvalidArgumentError('Training needs more packages: pip install ".[train]"')
    from orthoscope.training.landmarks import recipe, record, tuning

    cases = read_cases(arguments.folder)
    if arguments.without_device not in (None, *(case.device for case in cases)):
        raise InvalidArgumentError("No film is from that device.")
    lessons, valid = divided([case for case in cases if case.device != arguments.without_device])
    changes = {
        name: value
        for name in ("steps", "context", "perturbation")
        if (value := getattr(arguments, name)) is not None
    }
    if (
        min(changes.values(), default=0) < 0
        or arguments.steps == 0
        or not 0 <= arguments.seed < 2**31
    ):
        raise InvalidArgumentError("--steps must be above 0, and no other number below it.")
    papers, base = arguments.network == "unet", arguments.models or default_repository()
    scratch = arguments.from_scratch or papers
    if not scratch and changes.keys() - {"steps"}:
        raise InvalidArgumentError("--context and --perturbation go with --from-scratch.")
    if scratch and arguments.prune:
        raise InvalidArgumentError("--prune is for a trained model; --from-scratch prunes its own.")
    if papers:
        origin = "random weights"
    elif scratch:
        origin = "timm's pretrained backbones"
    else:
        origin = f"model {read_card(base).version}"
    if arguments.prune:
        origin += ", pruned"
    traced = hashlib.sha256(b"".join(c.id.encode() + c.tracings.tobytes() for c in lessons + valid))
    run = {"from": origin, "seed": arguments.seed, **changes, "tracings": traced.hexdigest()}
    _begin(arguments.out, run, arguments.folder, [case.id for case in valid])
    if scratch:
        repository = recipe.from_scratch(
            lessons, valid, arguments.out, arguments.seed, changes, papers
        )
    else:
        change = tuning.prune if arguments.prune else tuning.fine_tune
        repository = change(lessons, valid, base, arguments.out, arguments.seed, arguments.steps)
    print(
        f"Model card: {record.write_model_card(repository, origin, arguments.seed, lessons, valid)}"
    )
    print(f"Score it: orthoscope evaluate landmarks {arguments.folder} --models {repository}")
    print(f"Install it: orthoscope install landmarks {arguments.out} --models DIR")
    return 0


def _begin(out: Path, run: dict[str, object], folder: Path, valid: list[str]) -> None:
    """A checkpoint may be resumed only by the run that made it."""
    try:
        if (out / RUN).exists() and json.loads((out / RUN).read_bytes())["run"] != run:
            raise InvalidArgumentError(
                "--out holds a run with other films or options. Name a new one."
            )
        out.mkdir(parents=True, exist_ok=True)
        record = {"run": run, "folder": str(folder.resolve()), "valid": valid}
        (out / RUN).write_text(json.dumps(record, indent=1), "utf-8")
    except (OSError, ValueError, KeyError) as error:
        raise FileAccessError("The --out folder cannot be used. Name a new one.") from error


def install_landmarks(arguments: Namespace) -> int:
    try:
        run = json.loads((arguments.run_folder / RUN).read_bytes())
        valid = [case for case in read_cases(Path(run["folder"])) if case.id in run["valid"]]
    except (OSError, ValueError, KeyError) as error:
        raise InvalidArgumentError("Name the --out folder of `train landmarks`.") from error
    if len(valid) != len(run["valid"]):
        raise InvalidArgumentError("The run's validation films are no longer in their folder.")
    print(install(arguments.run_folder / "model_repository", arguments.models, valid))
    print(f"To use it, pass --models {arguments.models}, or set ORTHOSCOPE_MODELS.")
    return 0


def rollback(arguments: Namespace) -> int:
    kept = roll_back(arguments.models, ROLLBACKS[arguments.what])
    print(f"The one before is in use again, once servers restart. The newest is kept in {kept}.")
    return 0


def evaluate_landmarks(arguments: Namespace) -> int:
    cases = read_cases(arguments.folder)
    splits = sorted({case.split for case in cases})
    wanted = arguments.split or [split for split in splits if split.startswith("test")]
    if not wanted or set(wanted) - set(splits):
        raise InvalidArgumentError(f"Pass --split with one of: {', '.join(splits)}.")
    chosen = [c for c in cases if c.split in wanted and arguments.device in (None, c.device)]
    if not chosen:
        raise InvalidArgumentError("No film of those splits is from that device.")
    workflow = embedded.workflow(models=arguments.models, threads=1)
    card = read_card(arguments.models or default_repository())
    figures = evaluation.evaluate(workflow, card, chosen)
    if arguments.format == "json":
        print(json.dumps(figures))
    else:
        landmark_scores.show(figures)
    return 0
