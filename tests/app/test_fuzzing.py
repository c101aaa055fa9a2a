import pytest

from support.fuzzing import FUZZERS, opens


@pytest.mark.parametrize("fuzzer", FUZZERS)
def test_spoiled_input_gives_a_result_or_a_message(fuzzer, tmp_path):
    assert {opens(fuzzer, seed, tmp_path) for seed in range(40)} == {True, False}
