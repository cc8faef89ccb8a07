"""Reading a YAML file into a checked model, with errors that name the file and the key."""

import difflib
from collections.abc import Hashable
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from navassist_models.errors import InputError

MAX_YAML_BYTES = 1_000_000


class Strict(BaseModel):
    """Base of everything that a user writes in YAML: frozen, finite, and with no unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


Model = TypeVar("Model", bound=BaseModel)


class _Loader(yaml.SafeLoader):
    """Refuses a key given twice, of which PyYAML would silently keep the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f"{key.value} is given twice", problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def read_mapping(path: Path) -> dict[str, Any]:
    """The keys and values of a YAML file, unchecked."""
    try:
        if path.stat().st_size > MAX_YAML_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_YAML_BYTES:,} bytes for a YAML file")
        content = yaml.load(path.read_bytes(), _Loader)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise InputError(f"{path}: {line}{error.problem}") from None
    except yaml.YAMLError as error:
        raise InputError(f"{path}: not a YAML text file ({str(error).splitlines()[0]})") from None
    except RecursionError:
        raise InputError(f"{path}: nested too deeply") from None
    if not isinstance(content, dict):
        raise InputError(f"{path}: {'the file is empty' if content is None else 'expected lines of key: value'}")
    return content


def validate(model: type[Model], values: Any, source: object) -> Model:
    """`values` as a `model`; `source` is the file or option that an error names."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problems = []
        for problem in error.errors()[:5]:
            key = ".".join(map(str, problem["loc"]))
            cause = problem["msg"].removeprefix("Value error, ")
            if problem["type"] == "extra_forbidden":
                near = difflib.get_close_matches(key, model.model_fields, n=1)
                cause = f"unknown key (did you mean {near[0]}?)" if near else "unknown key"
            problems.append(f"{key}: {cause}" if key else cause)
        raise InputError(f"{source}: {'; '.join(problems)}") from None


def read_yaml(path: Path, model: type[Model]) -> Model:
    """A YAML file as a `model`."""
    return validate(model, read_mapping(path), path)
