"""Sets up accelerate: devices, processes, precision and trackers."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from accelerate import Accelerator, PartialState
from accelerate.tracking import get_available_trackers
from accelerate.utils import AutocastKwargs, DistributedDataParallelKwargs

from ..core.errors import AdvcorefError, is_out_of_memory
from ..core.runs import Run
from .config import TrainConfig


def is_main_process() -> bool:
    """Call this after `make_accelerator`. Before it, every CPU process takes itself for the main one."""
    return bool(PartialState().is_main_process)


def make_accelerator(config: TrainConfig, run: Run) -> Accelerator:
    installed = [str(tracker) for tracker in get_available_trackers()] if config.trackers else []
    for name in config.trackers:
        if name not in installed:
            raise AdvcorefError(
                f"The tracker {name!r} is not installed, or accelerate has none of that name. "
                f"Installed: {', '.join(installed) or 'none'}."
            )
    precision = config.schedule.precision
    if precision == "fp16" and not torch.accelerator.is_available():
        raise AdvcorefError("fp16 needs a GPU. On a CPU, set schedule.precision to float32 or bf16.")
    return Accelerator(
        mixed_precision="no" if precision == "float32" else precision,
        log_with=list(config.trackers) or None,
        project_dir=str(run.path / "logs"),
        kwargs_handlers=[
            # A weight first cast under no_grad would be reused, with no gradient, by the passes after it.
            AutocastKwargs(cache_enabled=False),
            # Buffers are constants. Part of a tuned encoder may lie idle, and so may the mention scorers.
            DistributedDataParallelKwargs(
                broadcast_buffers=False,
                find_unused_parameters=bool(config.model.tuning) or not config.schedule.mention_weight,
            ),
        ],
    )


def largest_anywhere(accelerator: Accelerator, number: int) -> int:
    if accelerator.num_processes == 1:
        return number
    return int(accelerator.gather(torch.tensor([number], device=accelerator.device)).max())


@contextmanager
def guarded_arithmetic(config: TrainConfig, run: Run) -> Iterator[None]:
    torch.set_flush_denormal(True)  # such numbers are slow on many processors, and have lost their precision
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if not is_out_of_memory(error):
            raise
        raise AdvcorefError(_memory_advice(config, run)) from error
    finally:
        torch.set_flush_denormal(False)


def _memory_advice(config: TrainConfig, run: Run) -> str:
    schedule = config.schedule
    kept = f" The last checkpoint is kept in {run.path}." if run.checkpoint.exists() else ""
    if schedule.batch_size > 1:
        return (
            f"Out of memory.{kept} To go on in smaller passes, lower schedule.batch_size: "
            f"add --resume --out {shlex.quote(str(run.path))} --set schedule.batch_size=1 "
            f"--set schedule.accumulate={schedule.batch_size * schedule.accumulate}"
        )
    layers = ", or tune fewer layers, as in --tune lora:7" if config.model.tuning else ""
    return (
        f"Out of memory.{kept} Free some and resume, or in a new run lower schedule.window_words, "
        f"as in --set schedule.window_words={(schedule.window_words or 512) // 2}{layers}."
    )
