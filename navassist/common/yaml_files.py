"""Reading a YAML file into a checked model, with errors that name the file and the key."""

import difflib
import re
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, ClassVar, TypeVar, get_args

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails

from navassist.common.errors import InputError

MAX_YAML_BYTES = 1_000_000
MAX_YAML_DEPTH = 32
MAX_YAML_VALUES = 200_000
"""Keys count too. An alias counts as all that it stands for, and one of text as a value for each ten letters."""

_TAG = "tag:yaml.org,2002:"
# YAML 1.2's plain values. PyYAML has 1.1's, in which a heading of 045 is 37, 1e-3 is text and `no` is false.
_PLAIN = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?[0-9]{1,100}",
    "float": r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)",
    "merge": r"<<",
}
# The parser's own words seldom name these. The line is never quoted, because it may hold a password.
_SLIPS = {
    r"^```": "a code fence; take it out",
    r"\xa0": "a no-break space, as in text copied from a web page; type a plain one",
    r"^ *\t": "a tab; indent with spaces",
    r"^[ -]*\w+:\S": "no space after the colon",
    r"^[ -]*\w+: [^\[{\"'#]*: ": "a second colon; put the value in quotes",
}
_EXPECTED = {"float_parsing": "a number", "int_parsing": "a whole number", "bool_parsing": "true or false"}


def _not_yes_or_no(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("expected a number")
    return value


Number = Annotated[float, BeforeValidator(_not_yes_or_no)]


class Strict(BaseModel):
    """Base of everything that a user writes in YAML: frozen, finite, and with no unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _without_empty_sections(cls, given: Any) -> Any:
        """A heading whose lines are all commented out is as if it were left out."""
        if not isinstance(given, dict) or all(value is not None for value in given.values()):
            return given
        sections = {key for key, field in cls.model_fields.items() if isinstance(field.default, list | dict | Strict)}
        return {key: value for key, value in given.items() if value is not None or key not in sections}


Model = TypeVar("Model", bound=BaseModel)

# libyaml is ten times as fast, but a PyYAML that was built from source may lack it.
_SafeLoader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class _Loader(_SafeLoader):
    """Refuses a key given twice, of which PyYAML would silently keep the last."""

    yaml_implicit_resolvers: ClassVar = {
        None: [(_TAG + name, re.compile(f"(?:{pattern})$")) for name, pattern in _PLAIN.items()]
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f"{key.value} is given twice", problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


_Loader.add_constructor(_TAG + "int", lambda loader, node: int(loader.construct_scalar(node)))
_Loader.add_constructor(_TAG + "opencv-matrix", _Loader.construct_yaml_map)
_Loader.add_constructor(_TAG + "python/tuple", _Loader.construct_yaml_seq)


def parse_yaml(data: bytes, source: object) -> Any:
    """The one document in some YAML, or None; `source` is the file or option that an error names."""
    # OpenCV and Kalibr open with a directive that is not YAML.
    data = re.sub(rb"(?m)^(\xef\xbb\xbf)?%YAML:1\.0", b"#", data, count=1)
    try:
        _check_limits(data, source)
        documents = [document for document in yaml.load_all(data, _Loader) if document is not None]
    except yaml.MarkedYAMLError as error:
        raise InputError(f"{source}: {_syntax_fault(error, data)}") from None
    except yaml.reader.ReaderError as error:
        line = data.count(b"\n", 0, error.position) + 1
        raise InputError(f"{source}: line {line}: not a YAML text file in UTF-8 ({error.reason})") from None
    except InputError:
        raise
    except (ValueError, LookupError, AttributeError, TypeError):
        raise InputError(f"{source}: a value does not suit its !!tag") from None
    if len(documents) > 1:
        raise InputError(f"{source}: holds {len(documents)} documents, parted by ---; keep one")
    return documents[0] if documents else None


def read_mapping(path: Path) -> dict[str, Any]:
    """The keys and values of a YAML file, unchecked."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_YAML_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(data) > MAX_YAML_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_YAML_BYTES:,} bytes for a YAML file")
    content = parse_yaml(data, path)
    if not isinstance(content, dict):
        cause = "the file is empty" if content is None else "expected lines of key: value, with a space after the colon"
        raise InputError(f"{path}: {cause}")
    return content


def validate(model: type[Model], values: Any, source: object) -> Model:
    """`values` as a `model`; `source` is the file or option that an error names."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problems = (_value_fault(model, problem) for problem in error.errors()[:5])
        raise InputError(f"{source}: {'; '.join(problems)}") from None


def read_yaml(path: Path, model: type[Model]) -> Model:
    """A YAML file as a `model`."""
    return validate(model, read_mapping(path), path)


def _check_limits(data: bytes, source: object) -> None:
    """Before anything is built: a few lines of aliases can stand for billions of values."""
    count = 0
    opened: list[tuple[str | None, int]] = []
    sizes: dict[str | None, int] = {}
    for event in yaml.parse(data, _Loader):
        if isinstance(event, yaml.ScalarEvent):
            count, sizes[event.anchor] = count + 1, 1 + len(event.value) // 10
        elif isinstance(event, yaml.AliasEvent):
            count += sizes.get(event.anchor, 1)
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, count))
            # Until it is closed, an alias of it would make it hold itself.
            count, sizes[event.anchor] = count + 1, MAX_YAML_VALUES
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = count - before
        if len(opened) > MAX_YAML_DEPTH:
            raise InputError(f"{source}: nested too deeply; the limit is {MAX_YAML_DEPTH} levels")
        if count > MAX_YAML_VALUES:
            raise InputError(f"{source}: more than the limit of {MAX_YAML_VALUES:,} values, with aliases written out")


def _syntax_fault(error: yaml.MarkedYAMLError, data: bytes) -> str:
    if error.problem_mark is None:
        return str(error.problem)
    number = error.problem_mark.line + 1
    if isinstance(error, yaml.scanner.ScannerError | yaml.parser.ParserError):
        lines = data.splitlines()
        # The parser often notices a slip only on the next line that is not blank.
        suspects = [at for at, line in enumerate(lines[:number], 1) if line.partition(b"#")[0].strip()][-2:]
        for pattern, slip in _SLIPS.items():
            for at in suspects:
                if re.search(pattern, lines[at - 1].decode(errors="replace")):
                    return f"line {at}: {slip}"
    return f"line {number}: {error.problem}"


def _value_fault(model: type[BaseModel], problem: ErrorDetails) -> str:
    place, kind, given = problem["loc"], problem["type"], problem["input"]
    cause = problem["msg"].removeprefix("Value error, ")
    if kind == "extra_forbidden":
        near = difflib.get_close_matches(str(place[-1]).lower(), _keys_at(model, place[:-1]), n=1)
        cause = f"unknown key (did you mean {near[0]}?)" if near else "unknown key"
        cause += "; put a space after its colon" * (":" in str(place[-1]))
    elif kind == "invalid_key":
        cause = "a number where a key should be (decimals take a point, not a comma)"
    elif given is None and kind != "value_error":
        cause = "has no value"
    elif kind == "string_type" and isinstance(given, int | float):
        cause = "should be text; put it in quotes"
    elif kind in _EXPECTED:
        cause = f"expected {_EXPECTED[kind]}, not {given!r:.40}"
    elif kind == "literal_error":
        cause = f"{cause}, not {given!r:.40}"
    return f"{'.'.join(map(str, place))}: {cause}" if place else cause


def _keys_at(model: type[BaseModel], place: Sequence[int | str]) -> list[str]:
    """The keys that the section at a place may have."""
    models = [model]
    for key in place:
        fields = [each.model_fields[key] for each in models if isinstance(key, str) and key in each.model_fields]
        models = [inner for field in fields for inner in _models_in(field.annotation)] or models
    return [key for each in models for key in each.model_fields]


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for inner in get_args(annotation):
        yield from _models_in(inner)
