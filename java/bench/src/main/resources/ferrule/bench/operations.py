"""CuPy as a contender. Contender.java describes the requests and answers."""

import math
import sys
import time
import traceback

import cupy
import numpy

SAMPLES = 500
U32 = numpy.uint32


def hashes(length, column):
    x = cupy.arange(length, dtype=U32) + U32(column * 0x9E3779B9 % 2**32)
    x = (x ^ x >> U32(16)) * U32(0x85EBCA6B)
    x = (x ^ x >> U32(13)) * U32(0xC2B2AE35)
    return x ^ x >> U32(16)


def prepare(operation, length, calls):
    """Returns a function that is given the number of its call, and returns the result."""
    side = math.isqrt(length)
    x = (hashes(length, 2) >> U32(8)).astype(numpy.float32) * numpy.float32(2**-24)
    a = x.reshape(side, side)
    half = numpy.float32(0.5)

    def ints():
        return hashes(length, 1).view(numpy.int32)

    def longs():
        high, low = (hashes(length, column).astype(numpy.uint64) for column in (1, 2))
        return (high << numpy.uint64(32) | low).view(numpy.int64)

    def below(limit):
        return ((hashes(length, 3) >> U32(1)) % U32(limit)).view(numpy.int32)

    def on(operand, function):
        return lambda call: function(operand)

    def sort(keys):
        copies = [keys.copy() for _ in range(calls + 1)]

        def in_place(call):
            copies[call].sort()
            return copies[call]

        return in_place

    def sort_pairs(keys):
        order = cupy.argsort(keys)
        keys[order]  # Part of the work, though only the values are compared.
        return x[order]

    def chain(values):
        kept = values[values < half]
        return (kept * kept).sum()

    def sums_by_key(count):
        return on(below(count), lambda keys: cupy.bincount(keys, weights=x, minlength=count))

    def solve():
        heavy = a + cupy.eye(side, dtype=numpy.float32) * numpy.float32(side)
        return on(x[:side], lambda b: cupy.linalg.solve(heavy, b))

    return {
        "sum_ints": lambda: on(below(16), lambda v: v.sum()),
        "sum_floats": lambda: on(x, lambda v: v.sum()),
        "sum_to_host": lambda: on(x, lambda v: float(v.sum())),
        "chain": lambda: on(x, chain),
        "min": lambda: on(x, lambda v: v.min()),
        "index_of_min": lambda: on(x, lambda v: v.argmin()),
        "scan_ints": lambda: on(below(16), lambda v: v.cumsum(dtype=numpy.int32)),
        "scan_floats": lambda: on(x, lambda v: v.cumsum()),
        "filter": lambda: on(x, lambda v: v[v < half]),
        "filter_to_new": lambda: on(x, lambda v: v[v < half]),
        "histogram_ints": lambda: on(below(256), lambda v: cupy.bincount(v, minlength=256)),
        "histogram_floats": lambda: on(x, lambda v: cupy.histogram(v, bins=256, range=(0, 1))[0]),
        "sort_ints": lambda: sort(ints()),
        "sort_floats": lambda: sort(x),
        "sort_longs": lambda: sort(longs()),
        "sort_pairs": lambda: on(ints(), sort_pairs),
        "sorted_indexes": lambda: on(ints(), cupy.argsort),
        "top_10": lambda: on(x, lambda v: cupy.argsort(-v)[:10]),
        "top_1000": lambda: on(x, lambda v: cupy.argsort(-v)[:1000]),
        "sums_by_few_keys": lambda: sums_by_key(16),
        "sums_by_many_keys": lambda: sums_by_key(length // 25),
        "uniform": lambda: on(length, lambda n: cupy.random.random(n, dtype=numpy.float32)),
        "normal": lambda: on(length, lambda n: cupy.random.standard_normal(n, dtype=numpy.float32)),
        "matrix_vector": lambda: on(x[:side], a.dot),
        "product_float": lambda: on(a, a.dot),
        "product_half": lambda: on(a.astype(numpy.float16), lambda h: h.dot(h)),
        "fft": lambda: on(x.view(numpy.complex64).reshape(-1, 1000), cupy.fft.fft),
        "solve": solve,
    }[operation]()


def samples(operation, result):
    if operation in ("uniform", "normal"):
        return [2, float(result.mean()), float((result * result).mean())]
    flat = cupy.asarray(result).ravel()
    if operation == "fft":
        flat = flat.view(numpy.float32)
    count = min(flat.size, SAMPLES)
    places = numpy.arange(count, dtype=numpy.int64) * (flat.size - 1) // max(1, count - 1)
    return [flat.size, *cupy.asnumpy(flat[cupy.asarray(places)]).astype(numpy.float64).tolist()]


def answer(stream, operation, length, calls):
    work = prepare(operation, length, calls)
    if calls == 0:
        return samples(operation, work(0))
    work(0)
    stream.synchronize()
    start = time.perf_counter_ns()
    for call in range(1, calls + 1):
        work(call)
    stream.synchronize()
    return [time.perf_counter_ns() - start]


def main():
    with cupy.cuda.Stream(non_blocking=True) as stream:
        print("ok", flush=True)
        last = None
        for line in sys.stdin:
            operation, length, calls = line.split()
            try:
                if operation != last:
                    # Each operation would otherwise leave gigabytes in the pool.
                    cupy.get_default_memory_pool().free_all_blocks()
                    last = operation
                print("ok", *answer(stream, operation, int(length), int(calls)), flush=True)
            except Exception as error:
                traceback.print_exc()
                print("failed", repr(error), flush=True)


main()
