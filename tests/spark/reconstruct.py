"""Usage: spark-submit reconstruct.py INPUT OUTPUT [PARTITIONS]

Reconstruct the systems behind a stream of runs on Apache Spark. INPUT is anything that textFile
reads, and each of its lines needs a run_id.
Every node needs sf-reconstruct where the driver has it.
"""

import json
import os
import subprocess
import sys

from pyspark import RDD, SparkContext
from pyspark.rdd import portable_hash


def keyed(numbered: tuple[str, int]) -> tuple[tuple[str, int], str]:
    line, number = numbered
    run_id = json.loads(line).get("run_id")
    if not run_id:
        raise ValueError("a line has no run_id; pass the stream through sf-hash, which adds it")
    return (run_id, number), line


def states_of(lines: RDD[str], partitions: int) -> RDD[str]:
    """One state for each partition. A run's lines share a partition, and keep their order."""
    return (
        lines.filter(str.strip)
        .zipWithIndex()
        .map(keyed)
        .repartitionAndSortWithinPartitions(partitions, lambda key: portable_hash(key[0]))
        .values()
        .pipe("sf-reconstruct --shard", env={"PATH": os.environ["PATH"]}, checkCode=True)
    )


def merge(states: RDD[str], path: str) -> None:
    """The driver holds one partition's state at a time."""
    with (
        open(path, "wb") as output,
        subprocess.Popen(["sf-reconstruct", "--merge"], stdin=subprocess.PIPE, stdout=output) as sf,
    ):
        assert sf.stdin
        try:
            for line in states.toLocalIterator(prefetchPartitions=True):
                sf.stdin.write(line.encode() + b"\n")
        except BaseException:
            sf.kill()  # or it would take the states so far for all there are
            raise
    if sf.returncode:
        raise subprocess.CalledProcessError(sf.returncode, sf.args)


def reconstruct(spark: SparkContext, source: str, path: str, partitions: int) -> None:
    states = states_of(spark.textFile(source), partitions).cache()
    states.count()  # makes all the states at once; the iterator alone would make them in turn
    merge(states, path)


if __name__ == "__main__":
    with SparkContext(appName="sf-reconstruct") as context:
        count = int(sys.argv[3]) if len(sys.argv) > 3 else context.defaultParallelism
        reconstruct(context, sys.argv[1], sys.argv[2], count)
