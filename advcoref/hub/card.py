"""The model card. Every figure in it comes from the run."""

import json
import re
from importlib.metadata import distribution
from importlib.resources import files
from urllib.parse import urlsplit

from huggingface_hub import ModelCard, ModelCardData

from ..errors import AdvcorefError
from ..model.config import CorefConfig
from ..model.storage import TASK
from ..runs import slug
from .figures import dataset_id, eval_results, plain, result_tables
from .provenance import Provenance
from .results import Results

# The strictest terms among each corpus's texts and labels, as the Hub spells them.
CORPUS_LICENCES = {
    "ancor": "cc-by-nc-sa-4.0",
    "litbank": "cc-by-4.0",
    "ontogum": "cc-by-nc-sa-4.0",
    "starter": "apache-2.0",
}
HUB_LICENCE = re.compile(
    r"apache-2\.0|mit|bsd-[23]-clause|mpl-2\.0|(a|l)?gpl-3\.0|gpl-2\.0|cc0-1\.0|cc-by(-nc)?(-sa|-nd)?-4\.0"
    "|openrail|unlicense|unknown"
)
PUBLIC_FORGES = ("github.com", "gitlab.com", "codeberg.org", "bitbucket.org")
EXAMPLES = {
    "en": "Maria lost her keys. She found them under the sofa.",
    "fr": "Marie a perdu ses clés. Elle les a retrouvées sous le canapé.",
}


def make_card(
    repo: str,
    config: CorefConfig,
    provenance: Provenance,
    results: Results,
    *,
    licence: str | None = None,
    ablation: str | None = None,
) -> ModelCard:
    record, name = provenance.record, repo.rpartition("/")[2]
    licence = licence or _default_licence(provenance)
    is_known = HUB_LICENCE.fullmatch(licence.lower())
    metadata = ModelCardData(
        model_name=name,
        language=config.language,
        library_name="advcoref",
        license=licence.lower() if is_known else "other",
        license_name=None if is_known else slug(licence).lower().replace("_", "-") or "other",
        base_model=provenance.base_model,
        datasets=[dataset_id(provenance.corpus if provenance.in_house else provenance.corpus.split(":")[0])],
        tags=[TASK, *(["adversarial-training"] if record.adversary["name"] != "none" else [])],
        eval_results=eval_results(results) or None,
    )
    card: ModelCard = ModelCard.from_template(
        metadata,
        template_str=files(__package__).joinpath("card.md.jinja").read_text("utf-8"),
        plain=plain,
        name=name,
        repo=repo,
        config=config,
        provenance=provenance,
        run=record,
        is_starter=provenance.corpus == "starter" and not provenance.in_house,
        licence=licence,
        tables=list(result_tables(results)),
        kinds={result["kind"] for result in results.values() if result["corpus"] != "starter-gap"},
        corpora={result["corpus"] for result in results.values()},
        ablation=ablation,
        install=install_line(distribution("advcoref").read_text("direct_url.json")),
        example=EXAMPLES.get(config.language, EXAMPLES["en"]),
    )
    return card


def install_line(direct_url: str | None) -> str:
    """From pip's record of where the package came from. Any other host, or an ssh one, may be private."""
    origin = json.loads(direct_url or "{}")
    url, commit = urlsplit(origin.get("url", "")), origin.get("vcs_info", {}).get("commit_id")
    if commit and url.scheme == "https" and url.netloc in PUBLIC_FORGES:  # credentials would be in `netloc`
        return f"pip install git+https://{url.netloc}{url.path}@{commit}"
    return "pip install .  # in a checkout of the advcoref project"


def check_label(value: str | None, flag: str) -> None:
    if value is not None and not (value.strip() and value.isprintable()):
        raise AdvcorefError(f"{flag} must be one line of text, not {value!r}.")


def _default_licence(provenance: Provenance) -> str:
    if provenance.in_house or provenance.record.config["init_from"]:  # a parent has terms of its own
        return "unknown"
    return CORPUS_LICENCES.get(provenance.corpus.partition(":")[0], "unknown")
