"""Turns `ablate`'s options into an ablation for each corpus, and takes it through its stages."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from typer import Exit

from advcoref.core.errors import AdvcorefError

from .ablation_display import show_plan, show_results, show_shard, tell
from .checks import read_numbers
from .output import progress
from .training_options import read_assignment, setting_layers

if TYPE_CHECKING:
    from advcoref.studies.design.study import Study
    from advcoref.studies.running.ablation import Ablation
    from advcoref.studies.running.shards import Shard

# The options that a [study] table can set too, with their names there.
STUDY_OPTIONS = {name: name for name in ("seeds", "folds", "renamings", "margin", "only")}
STUDY_OPTIONS |= {"perturbation": "perturbations", "challenge": "challenges", "test_on": "other_corpora"}


def plan_calls(options: Mapping[str, Any], given: Collection[str]) -> list["AblationCall"]:
    """One for each corpus. `given` names the options that the user typed, which override the file's."""
    from advcoref.data.corpus import open_corpus
    from advcoref.studies.design.study import make_study

    from_file, *typed = setting_layers(options)
    flags = {name: options[option] for option, name in STUDY_OPTIONS.items() if option in given}
    study = make_study(from_file.pop("study", {}), flags)
    if study.corpora and "data" in from_file:
        raise AdvcorefError("The file gives both data and the study's corpora. Keep one of them.")
    if not study.corpora or any("data" in layer for layer in typed):
        return [AblationCall(options, [from_file, *typed], study)]
    names = [open_corpus(source).name for source in study.corpora]  # or the last could fail hours from now
    if len(set(names)) < len(names):
        raise AdvcorefError(f"Each of the study's corpora needs a name of its own: {', '.join(names)}.")
    return [
        AblationCall(options, [from_file, *typed, {"data": source}], study, in_subfolder=len(names) > 1)
        for source in study.corpora
    ]


@dataclass(frozen=True)
class AblationCall:
    """One `ablate` on one corpus. It holds plain values, which can be sent to a cluster's jobs."""

    options: Mapping[str, Any]
    layers: Sequence[Mapping[str, Any]]  # of training settings
    study: "Study"
    in_subfolder: bool = False

    def run(self, shard: "Shard | None") -> tuple[dict[str, Any], bool]:
        """What --json prints, and whether any run failed."""
        ablation = self._make(shard, self.options["jobs"])
        ablation.check_contrasts()
        if self.options["dry_run"]:
            return show_plan(ablation), False

        from advcoref.training.interrupts import exit_status, terminable

        try:
            with terminable(), ablation.locked():
                ablation.merge()
                self._run(ablation)
                return self._finish(ablation), bool(ablation.failures)
        except KeyboardInterrupt as stop:
            tell("Stopped. To go on, give the same command again.")
            raise Exit(exit_status(stop)) from None

    def _make(self, shard: "Shard | None", processes: int | None) -> "Ablation":
        from advcoref.studies.design.arms import STANDING_ARMS, make_arms

        sizes, alphas = (read_numbers(self.options[name] or [], f"--{name}") for name in ("eps", "alpha"))
        specs, out = self.options["adversary"] or [], self.options["out"]
        standing = self.study.arms or (STANDING_ARMS[:1] if self.study.only else STANDING_ARMS)
        arms = make_arms(self.layers, specs, sizes, alphas, standing)

        from advcoref.studies.running.ablation import Ablation  # slow, so a mistyped name is refused first

        return Ablation(
            arms,
            self.study,
            processes=processes,
            out=out and Path(out),
            shard=shard,
            merge=list(map(Path, self.options["merge"] or ())),
            in_subfolder=self.in_subfolder,
        )

    def _run(self, ablation: "Ablation") -> None:
        from advcoref.studies.running.slurm import open_executor

        from .training_display import TrainingDisplay

        if cluster := self.options["cluster"]:
            parameters: dict[str, Any] = {}
            for text in self.options["cluster_option"] or ():
                parameters |= read_assignment(text, "--cluster-option", "timeout_min=60")
            executor = open_executor(cluster, ablation.plan.folder / "logs", parameters)
            show_plan(ablation)
            with progress("Waiting for the cluster") as advance:
                ablation.run_on_cluster(executor, self._work, advance)
            return
        show_plan(ablation)
        with TrainingDisplay() as display:
            ablation.encode(display.encoding)
        with progress("Training and scoring") as advance:
            ablation.run(advance)

    def _finish(self, ablation: "Ablation") -> dict[str, Any]:
        from advcoref.reports.ablation import write_tables

        folder, is_quiet = ablation.plan.folder, self.options["as_json"]
        if ablation.shard:
            return show_shard(ablation, is_quiet)
        with progress("Scoring") as advance:
            files = write_tables(summary := ablation.finish(advance), folder)
        if not is_quiet:
            show_results(summary, folder, files)
        return {**summary.to_json(), "folder": str(folder)}

    def _work(self, shard: "Shard") -> dict[str, str]:
        """One job on a cluster. Returns the reasons of the runs that failed."""
        ablation = self._make(shard, processes=1)
        for stage in (ablation.encode, ablation.run):
            stage(lambda done, total: None)
        return ablation.failures
