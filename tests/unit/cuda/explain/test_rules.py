import re

import pytest
import yaml

from knowngood.cuda.causes import CAUSES
from knowngood.cuda.explain import judging, patterns, rules
from knowngood.cuda.explain.lines import Line
from tests.support import ROOT

RULES = rules.shipped().rules
IDS = [rule.id for rule in RULES]
REFERRED = {*judging.BUGS, *judging.GOING_ON, judging.CHAINED}.union(
    *(r.confirmed_by + r.cleared_by + r.results_from + r.not_with for r in RULES)
)


def test_ids_are_unique():
    assert len(set(IDS)) == len(IDS)


def test_rules_name_only_known_causes_and_rules():
    assert REFERRED.issubset(IDS)
    assert {rule.cause for rule in RULES} - {None} <= set(CAUSES)


def test_every_rule_has_an_effect():
    idle = [r.id for r in RULES if not (r.cause or r.note or r.id in REFERRED or r.has_facts)]
    assert idle == []


@pytest.mark.parametrize("rule", RULES, ids=IDS)
def test_patterns_compile_and_match_no_blank_line(rule):
    assert not rule.finder.search(b"\n")
    assert not rule.accepts(Line("", 0, is_warning=False, is_source=False))
    # A space becomes `\s*`, which inside brackets would admit an asterisk.
    for pattern in (*rule.match, *rule.besides, *rule.unless, *rule.hedges):
        assert not re.search(r"(?<!\\)\[[^\]]* [^\]]*\]", pattern)


def test_the_manual_lists_every_cause():
    manual = (ROOT / "docs" / "explain.md").read_text(encoding="utf-8")
    rows = dict(re.findall(r"^\| `([a-z-]+)` \| (.+?) \|", manual, flags=re.MULTILINE))
    assert {id_: rows.get(id_) for id_ in CAUSES} == {id_: c.meaning for id_, c in CAUSES.items()}


def test_a_fix_names_only_what_its_pattern_captures():
    for pattern, text in (pair for rule in RULES for pair in (*rule.fixes, *rule.packages)):
        patterns.any_of([pattern], capture=True)
        named = {"python", "failed", "project", "install", *re.findall(r"\?P<(\w+)>", pattern)}
        assert set(re.findall(r"\$([a-z]\w*)", text)) <= named


@pytest.mark.parametrize("path", sorted(patterns.DATA.glob("*.yaml")), ids=lambda path: path.stem)
def test_no_key_hides_an_earlier_one(path):
    nodes = [yaml.compose(path.read_bytes())]
    for node in nodes:
        if isinstance(node, yaml.SequenceNode):
            nodes += node.value
        elif isinstance(node, yaml.MappingNode):
            keys = [key.value for key, _ in node.value]
            assert [key for key in keys if keys.count(key) > 1] == []
            nodes += [value for _, value in node.value]


def test_no_optional_quote_eats_the_first_letter_of_a_name():
    held = [pattern for rule in RULES for pattern, _ in (*rule.fixes, *rule.packages)]
    held += [pattern for rule in RULES for pattern in rule.match]
    assert [each for each in held if re.search(r"(?<!\\)\.\?\(\?P<", each)] == []
