import pytest

from chartfleet.contracts.errors import BadInput
from settings.environment import Settings
from settings.policy import load_policy

DEFAULT = "default: {anonymize: true, allow: {openai: [gpt-5.4]}}\n"


@pytest.fixture
def policy(tmp_path):
    def policy(text):
        (tmp_path / "policy.yaml").write_text(text)
        return load_policy(Settings(policy_file=tmp_path / "policy.yaml"))

    return policy


def test_a_listed_entity_keeps_the_safeguards_that_it_does_not_set(policy):
    read = policy(DEFAULT + "entities:\n  acme: {model: o3}\n  zenith: {anonymize: no, allow: null}\n")
    acme, zenith = read.of("acme"), read.of("zenith")
    assert (acme.model, acme.anonymize, acme.allows("openai", "o3")) == ("o3", True, False)
    assert (zenith.anonymize, zenith.allows("anthropic", "any")) == (False, True)


def test_an_entity_id_is_read_as_written(policy):
    assert policy("entities:\n  0042: {anonymize: true}\n").of("0042").anonymize


def test_an_entity_that_is_listed_twice_is_refused(policy):
    with pytest.raises(BadInput, match="duplicate key 'acme'"):
        policy("entities:\n  acme: {anonymize: true}\n  acme: {model: o3}\n")


@pytest.mark.parametrize("text", ["", "# Nothing yet.\n"])
def test_an_empty_file_sets_nothing(policy, text):
    assert policy(text).of("acme").allows("openai", "any")
