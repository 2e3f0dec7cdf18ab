"""Runs an op on NumPy's and PyTorch's memory through DLPack, and hands the result to the other, all without a copy.

Usage: python exchange_tensors.py FOLDER/lib/libnd4jcpu.so, after ./buildnativeoperations.sh --prefix FOLDER
"""

import ctypes
import sys
import weakref
from ctypes import POINTER, byref, c_bool, c_char_p, c_int64, c_void_p, py_object
from typing import Any

import numpy as np
import torch

CAPSULE_NAME = b"dltensor_versioned"


class Array(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("shape_info", c_void_p), ("capacity", c_int64))


class OpCall(ctypes.Structure):
    _fields_ = (
        ("inputs", POINTER(Array)),
        ("input_count", c_int64),
        ("outputs", POINTER(Array)),
        ("output_count", c_int64),
        ("unused", c_int64 * 9),
    )


def declare(function: Any, result: Any, *arguments: Any) -> Any:
    function.restype, function.argtypes = result, arguments
    return function


# PyDLL keeps the interpreter's lock, as the Python functions below need.
nd4j = ctypes.PyDLL(sys.argv[1])
declare(nd4j.nd4j_last_error, c_char_p)
declare(nd4j.nd4j_from_dlpack, ctypes.c_int, c_void_p, c_bool, c_void_p, c_void_p)
declare(nd4j.nd4j_to_dlpack, c_void_p, c_void_p, c_void_p, py_object)
open_capsule = declare(ctypes.pythonapi.PyCapsule_GetPointer, c_void_p, py_object, c_char_p)
new_capsule = declare(ctypes.pythonapi.PyCapsule_New, py_object, c_void_p, c_char_p, c_void_p)
hold = declare(ctypes.pythonapi.Py_IncRef, None, py_object)


@ctypes.CFUNCTYPE(None, py_object)
def release(owner: object) -> None:
    ctypes.pythonapi.Py_DecRef(py_object(owner))


def check(succeeded: bool) -> None:
    if not succeeded:
        raise RuntimeError(nd4j.nd4j_last_error().decode())


class Shared:
    """The engine's view of a tensor, which is itself a DLPack producer."""

    def __init__(self, tensor: Any) -> None:
        # The capsule keeps the tensor, and deletes it in the end.
        self.capsule = tensor.__dlpack__(max_version=(1, 0))
        self.shape_info = (c_int64 * 68)()
        self.array = Array()
        given = open_capsule(self.capsule, CAPSULE_NAME)
        check(nd4j.nd4j_from_dlpack(given, False, self.shape_info, byref(self.array)) == 0)

    def double(self) -> None:
        add = c_int64()
        check(nd4j.nd4j_find_op(b"add", byref(add)) == 0)
        operands = (Array * 2)(self.array, self.array)
        check(nd4j.nd4j_run_op(add, byref(OpCall(operands, 2, operands, 1))) == 0)

    def __dlpack__(self, **_options: object) -> Any:
        tensor = nd4j.nd4j_to_dlpack(byref(self.array), release, self)
        check(tensor is not None)
        hold(self)
        return new_capsule(tensor, CAPSULE_NAME, None)

    def __dlpack_device__(self) -> tuple[int, int]:
        return (1, 0)


def address(tensor: Any) -> int:
    return int(tensor.data_ptr() if isinstance(tensor, torch.Tensor) else tensor.ctypes.data)


def exchange(source: Any, consumer: Any, doubles: bool = True) -> None:
    expected = (source + source if doubles else source).tolist()
    shared = Shared(source)
    if doubles:
        shared.double()
    result = consumer.from_dlpack(shared)
    assert source.tolist() == expected and result.tolist() == expected
    assert address(result) == address(source) or 0 in source.shape
    assert str(result.dtype).removeprefix("torch.") == str(source.dtype).removeprefix("torch.")
    alive = weakref.ref(shared)
    del shared
    assert alive() is not None
    del result
    assert alive() is None


def main() -> None:
    count = 0
    for name in [f"{kind}{bits}" for kind in ("int", "uint", "float") for bits in (8, 16, 32, 64)] + ["bool"]:
        if name == "float8":
            continue
        for index in (np.s_[...], np.s_[1:, ::2], np.s_[1, 2, ...], np.s_[:0]):
            values = np.arange(12).reshape(3, 4).astype(name)
            exchange(values[index].T, torch, doubles=name != "bool")
            # PyTorch cannot add its wider unsigned types.
            exchange(torch.tensor(values)[index], np, doubles=name == "uint8" or name[0] in "if")
            count += 2
    exchange(np.arange(6.0)[::-1], np)
    exchange(torch.arange(6, dtype=torch.bfloat16), torch)
    print(f"{count + 2} tensors made the round trip, with NumPy {np.__version__} and PyTorch {torch.__version__}")


if __name__ == "__main__":
    main()
