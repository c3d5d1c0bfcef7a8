import ctypes
import faulthandler
import json
import multiprocessing
import os
import sys
import time

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import neonpool
from neonpool import CheckFailed, check
from neonpool._tensors import LAYOUTS, TYPES

QUICK = {"types": "u8", "cases": 60, "seed": 1}


def numpy_max(x, kernel, stride):
    windows = sliding_window_view(x, kernel, axis=(2, 3))
    return windows[:, :, :: stride[0], :: stride[1]].max(axis=(4, 5))


@pytest.mark.parametrize(
    "op, function",
    [
        ("max", neonpool.max_pool),
        ("avg", neonpool.avg_pool),
        ("l2", neonpool.l2_pool),
        ("unpool", neonpool.max_unpool),
    ],
)
def test_the_binding_keeps_the_contract(op, function):
    summary = check(function, op, types=TYPES, layouts=LAYOUTS, ranks=[1, 2, 3], cases=330, seed=1)
    assert summary["cases"] == 330
    assert all(summary["generated"][trait] for trait in [*TYPES, *LAYOUTS, "3d", "padding"])


def test_a_function_gets_only_what_it_names_and_supports():
    shapes = []

    def pool(x, kernel, stride):
        shapes.append(x.shape)
        print("which does not disturb poolcheck")
        return numpy_max(x, kernel, stride)

    summary = check(pool, supports=lambda shape: shape[1] == 3, fork=False, **QUICK)
    assert summary["passed"] and summary["generated"]["padding"] == 0
    assert len(set(shapes)) > 10 and {shape[1] for shape in shapes} == {3}


def pads_with_zeros(x, kernel, stride, padding):
    return numpy_max(
        np.pad(x, [(0, 0), (0, 0), *zip(padding, padding, strict=True)]), kernel, stride
    )


def test_a_failure_is_shrunk_and_tried_first_next_time(tmp_path):
    with pytest.raises(AssertionError, match=r"max s8 nchw 1x1x1x1 .*p=") as caught:
        check(pads_with_zeros, types="s8", cases=100, seed=1, out=tmp_path)
    failure = caught.value.failures[0]
    assert len(failure["case"]["input"]) == 1
    assert json.loads(open(failure["file"]).read()) == failure["case"]
    with pytest.raises(CheckFailed, match=failure["descriptor"]):
        check(pads_with_zeros, types="s8", cases=1, seed=2, out=tmp_path)


def test_a_declared_convention_passes():
    def skips_nan(x, kernel):
        result = neonpool.max_pool(np.where(np.isnan(x), -np.inf, x), kernel)
        return np.where(result == -np.inf, neonpool.max_pool(x, kernel), result)

    with pytest.raises(CheckFailed, match="lost_nan"):
        check(skips_nan, cases=200, seed=1)
    check(skips_nan, cases=200, seed=1, conventions={"nan_unspecified": True})


def test_a_rule_is_named_and_held_to():
    def truncates(x, kernel):
        windows = sliding_window_view(x, kernel, axis=(2, 3))[:, :, :: kernel[0], :: kernel[1]]
        return (windows.sum(axis=(4, 5)) // np.prod(kernel)).astype(x.dtype)

    with pytest.raises(CheckFailed, match="POOLCHECK_(TRUNCATED|FLOORED)"):
        check(truncates, "avg", **QUICK)
    check(truncates, "avg", conventions={"rounding": "POOLCHECK_FLOORED"}, **QUICK)
    with pytest.raises(CheckFailed):
        check(truncates, "avg", conventions={"rounding": "ties_up"}, **QUICK)


@pytest.mark.parametrize(
    "misdeed, symptom, words",
    [
        (lambda x: 1 / 0, "error", "ZeroDivisionError at .*check_test.py"),
        (lambda x: x.ravel(), "error", "must have"),
        (lambda x: x.astype(float), "error", "float64, but must be uint8"),
        (lambda x: np.invert(x, out=x), "stray_write", "input"),
        (lambda x: ctypes.string_at(0), "crash", "(?i)segmentation"),
        (lambda x: os._exit(3), "crash", "3"),
        (lambda x: time.sleep(1000), "hang", "hang"),
    ],
)
def test_misbehaviour_is_reported_and_survived(misdeed, symptom, words):
    flags = ["--fail-fast", "--timeout=0.1"]
    with pytest.raises(CheckFailed, match=words) as caught:
        check(
            lambda x, kernel: misdeed(x),
            supports=lambda kernel: kernel == (1, 1),
            flags=flags,
            **QUICK,
        )
    assert [failure["symptom"] for failure in caught.value.failures] == [symptom]
    assert not multiprocessing.active_children()


def test_a_crash_prints_no_stacks(tmp_path):
    with open(tmp_path / "stacks", "w") as stacks:
        faulthandler.enable(stacks)
        try:
            with pytest.raises(CheckFailed, match="(?i)segmentation"):
                check(
                    lambda x, kernel: ctypes.string_at(0),
                    supports=lambda kernel: kernel == (1, 1),
                    flags=["--fail-fast"],
                    **QUICK,
                )
            assert faulthandler.is_enabled()
        finally:
            faulthandler.enable(sys.__stderr__)
    assert not (tmp_path / "stacks").read_text()


def test_a_function_that_supports_nothing_does_not_pass():
    with pytest.raises((RuntimeError, CheckFailed), match="support"):
        check(numpy_max, supports=lambda: False, **QUICK)


@pytest.mark.parametrize(
    "call, error, cause",
    [
        (lambda: check("max"), TypeError, "function: "),
        (lambda: check(lambda x, kernel_size: x), TypeError, "kernel_size: .*kernel, stride"),
        (lambda: check(numpy_max, "min"), ValueError, "op: 'min'"),
        (lambda: check(numpy_max, types=["f64"]), ValueError, "types: .*f32"),
        (lambda: check(numpy_max, conventions={"nan": True}), ValueError, "conventions: 'nan'"),
        (lambda: check(numpy_max, conventions={"rounding": "odd"}), ValueError, "rounding: 'odd'"),
        (lambda: check(numpy_max, flags=["--sed=1"]), RuntimeError, "--sed"),
        (lambda: check(numpy_max, supports=lambda kernel: kernel[2]), RuntimeError, "in supports"),
    ],
)
def test_an_error_names_its_cause(call, error, cause):
    with pytest.raises(error, match=cause):
        call()
