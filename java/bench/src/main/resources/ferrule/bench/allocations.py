"""CuPy's turns. Each line of input has a count, a size, and the nanoseconds of two kernels to run beside the work."""

import sys
import time

import cupy
import numpy


def main(source: str) -> None:
    busy = cupy.RawKernel(source, "busy")
    other = cupy.cuda.Stream()
    own = cupy.cuda.Stream(non_blocking=True)
    for line in sys.stdin:
        count, size, nanos = map(int, line.split())
        for _ in range(2 if nanos else 0):
            busy((1,), (1,), (numpy.int64(nanos),), stream=other)
        with own:
            for _ in range(count // 5):
                cupy.zeros(size, cupy.uint8)
            start = time.perf_counter_ns()
            for _ in range(count):
                cupy.zeros(size, cupy.uint8)
            took = time.perf_counter_ns() - start
        cupy.cuda.Device().synchronize()
        print(took, flush=True)


main(sys.argv[1])
