import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from navassist.common.errors import InputError
from navassist.common.yaml_files import parse_yaml, read_mapping
from navassist_sim.changes import parse_sweep
from navassist_sim.scenario import Scenario

CLEAN = """description: Café quay
waterway:
  centreline_m: [[0, 0], [0, 150]]
  width_m: 12
obstacles:
  - {kind: post, at_m: 35}
weather: mist
duration_s: 1200
wind:
  speed_mps: 0.5
  from_deg: 45
"""


def load(tmp_path, content):
    (tmp_path / "mine.yaml").write_bytes(content.encode() if isinstance(content, str) else content)
    return Scenario.load(tmp_path / "mine.yaml").keys


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", " \r\n"),
        CLEAN.replace(": 45", ":\t045\t# north-east"),
        CLEAN.replace("0.5", "5e-1").replace("1200", "1_200").replace("12\n", '"12"\n'),
        f"# Our boat\n%YAML:1.0\n---\n{CLEAN}---\n",
        CLEAN + "faults:\n#  - {sensor: gnss}\nwaves:\n",
        CLEAN.replace("{kind: post, at_m: 35}", "{<<: {kind: post, at_m: 1}, at_m: 35}"),
    ],
    ids=["bom", "utf-16", "windows", "leading zero", "numbers", "markers", "empty sections", "merge"],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, saved):
    assert load(tmp_path, saved).model_dump() == load(tmp_path, CLEAN).model_dump()
    assert load(tmp_path, saved).wind.from_deg == 45


@pytest.mark.parametrize(
    ("clean", "typed", "cause"),
    [
        ("  width_m", "\twidth_m", "line 4: a tab"),
        ("width_m: ", "width_m:", "line 4: no space after the colon"),
        ("weather: ", "weather:\xa0", "line 7: a no-break space"),
        ("description", "```yaml\ndescription", "line 1: a code fence"),
        ("Café", "Café:", "line 1: a second colon"),
        ("0.5", "0,5", "wind.speed_mps: .*number, not '0,5'"),
        ("35", "35,5", "decimals take a point"),
        ("1200", "20:00", "duration_s: .*not '20:00'"),
        ("width_m: 12", "width_m: yes", "waterway.width_m"),
        ("mist", "Mist", "weather: .*'mist'.*not 'Mist'"),
        ("mist", "", "weather: has no value"),
        ("from_deg", "from_dg", r"wind.from_dg: unknown key \(did you mean from_deg\?\)"),
        ("weather: mist", "weather: mist\nweather: rain", "line 8: weather is given twice"),
        ("weather", "---\nweather", "2 documents"),
        ("1200", "!!timestamp 1200", "!!tag"),
    ],
)
def test_a_slip_is_named(tmp_path, clean, typed, cause):
    with pytest.raises(InputError, match=rf"mine\.yaml: .*{cause}"):
        load(tmp_path, CLEAN.replace(clean, typed))


def test_another_encoding_is_named_with_its_line(tmp_path):
    with pytest.raises(InputError, match=r"line 2: .*UTF-8"):
        load(tmp_path, f"# Ours\n{CLEAN}".encode("cp1252"))


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("#" * 1_000_001, "1,000,000 bytes"),
        ("a: " + "[" * 33 + "]" * 33, "32 levels"),
        ("a: " + "[" * 100_000, "nest"),
        ("a: &a [*a]", "200,000 values"),
        ("a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)), "200,000 values"),
    ],
    ids=["size", "depth", "bottomless", "cycle", "aliases"],
)
def test_a_file_past_a_limit_is_refused(tmp_path, text, limit):
    (tmp_path / "a.yaml").write_text(text)
    with pytest.raises(InputError, match=limit):
        read_mapping(tmp_path / "a.yaml")


def test_an_option_reads_numbers_as_a_file_does():
    assert parse_sweep("wind.from_deg=045,090") == ("wind.from_deg", [45, 90])


@given(st.dictionaries(st.sampled_from("abc"), st.lists(st.floats(allow_nan=False) | st.integers() | st.booleans())))
def test_what_is_saved_reads_back(values):
    assert parse_yaml(yaml.safe_dump(values).encode(), "saved") == values


@given(st.lists(st.sampled_from([*"[]{}:,-#&*!|>%?'\"\n\t a1\xa0", "!!int ", "<<: ", "---"])).map("".join))
def test_any_text_is_read_or_refused_by_name(text):
    try:
        parse_yaml(text.encode(), "typed")
    except InputError as error:
        assert str(error).startswith("typed: ")
