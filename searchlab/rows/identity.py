"""The columns that say which run a row is. They are known before it runs."""

import hashlib
import json
from typing import Any

from searchlab.engine.declaration import Variant
from searchlab.engine.runtime.limits import Limits
from searchlab.problems.instances import InstanceSet


def short_digest(text: str) -> str:
    """A hash of the text, as 20 hexadecimal digits."""
    return hashlib.blake2b(text.encode(errors="backslashreplace"), digest_size=10).hexdigest()


def run_id(problem: str, instance: str, variant: Variant, repeat: int = 1) -> str:
    """The same for the same run, in every folder and every version of searchlab."""
    again = f"\0repeat={repeat}" if repeat > 1 else ""
    return short_digest(f"{problem}\0{instance}\0{settings_key(variant)}{again}")


def settings_key(variant: Variant) -> str:
    """It differs whenever the settings do. A seed of 0 adds nothing, so older runs keep their ids."""
    key = f"{variant.key}\0{variant.seed}" if variant.seed else variant.key
    if variant.options and variant.option("target"):  # to a user's function, false is not null
        key += "".join(f"\0{name}" for name, value in variant.options if value is False)
    if variant.heuristic_parameters:
        key += f"\0{json.dumps(variant.heuristic_parameters)}"
    return key


def columns(
    instances: InstanceSet, index: int, variant: Variant, limits: Limits, repeat: int = 1
) -> dict[str, Any]:
    """The columns of a run's row that do not depend on its result."""
    instance = instances.id(index)
    return {
        **variant.columns,
        "run_id": run_id(instances.label, instance, variant, repeat),
        "problem": instances.label,
        "instance": instance,
        "seed": variant.seed,
        "repeat": repeat,
        "problem_options": instances.options_json,
        "published_cost": instances.published[index] if instances.published else None,
        "limit_seconds": limits.seconds,
        "limit_memory_mb": limits.memory_mb,
        "limit_expanded": limits.expanded,
    }
