"""The model card. Every figure in it comes from the run."""

import json
import re
from collections.abc import Mapping
from importlib.metadata import distribution
from importlib.resources import files
from urllib.parse import urlsplit

from huggingface_hub import EvalResult, ModelCard, ModelCardData

from ..core.runs import Run, slug
from ..data.corpora.catalogue import CORPORA
from ..data.mixtures import JOINER
from ..evaluation import Result
from ..evaluation.store import read_results
from ..model.ready import ENCODER
from ..model.storage import TASK
from ..network.catalogue import NETWORKS
from ..network.config import CorefConfig
from ..reports.attacks import attack_table
from ..reports.markup import to_markdown
from ..reports.results import conditions, stored_results
from ..reports.scorecard import scorecard_blocks
from ..robustness.for_run import NAME
from ..robustness.results import Curve, Scorecard
from .provenance import Provenance

HUB_LICENCE = re.compile(
    r"apache-2\.0|mit|bsd-[23]-clause|mpl-2\.0|(a|l)?gpl-3\.0|gpl-2\.0|cc0-1\.0|cc-by(-nc)?(-sa|-nd)?-4\.0"
    "|openrail|unlicense|unknown"
)
_SHARE_ALIKE = {"cc-by-sa-4.0", "cc-by-nc-sa-4.0"}
BUILT_IN_NETWORKS = distribution("advcoref").entry_points.select(group=NETWORKS.group).names
PUBLIC_FORGES = ("github.com", "gitlab.com", "codeberg.org", "bitbucket.org")
EXAMPLES = {
    "en": "Maria lost her keys. She found them under the sofa.",
    "fr": "Marie a perdu ses clés. Elle les a retrouvées sous le canapé.",
}


def make_card(
    repo: str,
    config: CorefConfig,
    provenance: Provenance,
    run: Run,
    *,
    licence: str | None = None,
    ablation: str | None = None,
) -> ModelCard:
    """`run` is the folder that is published, with its results in place."""
    results, attacks = read_results(run, Result), map(attack_table, read_results(run, Curve).values())
    record, name = provenance.record, repo.rpartition("/")[2]
    scorecards = [
        scorecard.model_copy(update={"resolvers": {name: scorecard.resolvers[NAME]}})
        for scorecard in read_results(run, Scorecard).values()
    ]
    has_other_terms = provenance.in_house or record.config["init_from"]  # a parent has terms of its own
    licence = licence or ("unknown" if has_other_terms else data_licence(provenance.corpus))
    is_known = HUB_LICENCE.fullmatch(licence.lower())
    metadata = ModelCardData(
        model_name=name,
        language=config.language,
        library_name="advcoref",
        license=licence.lower() if is_known else "other",
        license_name=None if is_known else slug(licence).lower().replace("_", "-") or "other",
        base_model=provenance.base_model,
        tags=[TASK, *(["adversarial-training"] if record.adversary["name"] != "none" else [])],
        eval_results=eval_results(results) or None,
    )
    card: ModelCard = ModelCard.from_template(
        metadata,
        template_str=files(__package__).joinpath("card.md.jinja").read_text("utf-8"),
        plain=lambda text: to_markdown([str(text)]).strip(),
        name=name,
        repo=repo,
        config=config,
        provenance=provenance,
        run=record,
        sources=record.corpora,
        is_starter=provenance.corpus == "starter" and not provenance.in_house,
        licence=licence,
        tables=[to_markdown([block]) for block in (*stored_results(results), *attacks)],
        has_bias_figures=any(
            result.task.measures_gender_bias and result.corpus != "starter-gap" for result in results.values()
        ),
        corpora={result.corpus for result in results.values()},
        ablation=ablation,
        scorecard=to_markdown(
            block for scorecard in scorecards for block in scorecard_blocks(scorecard)
        ).strip(),
        # This is told without importing any plugin.
        saw_changed_text=any("variants=" in run.adversary["spelling"] for run in record.members or [record]),
        is_built_in=config.architecture.network in BUILT_IN_NETWORKS,
        is_ready=(run.path / ENCODER).is_file(),
        install=install_line(distribution("advcoref").read_text("direct_url.json")),
        example=EXAMPLES.get(config.language, EXAMPLES["en"]),
    )
    return card


def eval_results(results: Mapping[str, Result]) -> list[EvalResult]:
    """The results as the Hub's `model-index`."""
    return [
        EvalResult(
            task_type=TASK,
            task_name="Coreference resolution",
            dataset_type=dataset_id(str(result.corpus)),
            dataset_name=str(result.corpus),
            dataset_split=result.split,
            dataset_config=conditions(name, result) or None,
            metric_type=metric,
            metric_name=label,
            metric_value=round(value, 2),
        )
        for name, result in results.items()
        for metric, (label, value) in result.task.row(result.scores).items()
        if value is not None
    ]


def dataset_id(name: str) -> str:
    """A corpus's name in the letters that the Hub allows in an id."""
    return re.sub(r"[-.]{2,}", "-", slug(name))[:60].strip("-.") or "in-house"


def install_line(direct_url: str | None) -> str:
    """From pip's record of where the package came from. Any other host, or an ssh one, may be private."""
    origin = json.loads(direct_url or "{}")
    url, commit = urlsplit(origin.get("url", "")), origin.get("vcs_info", {}).get("commit_id")
    if commit and url.scheme == "https" and url.netloc in PUBLIC_FORGES:  # credentials would be in `netloc`
        return f"pip install git+https://{url.netloc}{url.path}@{commit}"
    return "pip install .  # in a checkout of the advcoref project"


def data_licence(corpus: str) -> str:
    """The licence, as the Hub writes it, of a model that learnt from a named corpus or a mixture of them."""
    licences = {CORPORA[member.partition(":")[0]].model_licence for member in corpus.split(JOINER)}
    if len(licences) == 1:
        return licences.pop()
    # CC BY's texts may join those of one share-alike licence. Two such licences exclude each other.
    stricter = licences - {"cc-by-4.0"}
    return stricter.pop() if len(stricter) == 1 and stricter <= _SHARE_ALIKE else "unknown"
