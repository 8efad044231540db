"""The default report from a Parquet file, PostgreSQL and Spark in local mode.

source .ci/services && python benchmarks/engines.py [ROWS ...]
"""

import os
import sys

import duckdb
import psycopg
from timing import REPORT, WORK, config_file, medians, ours, prepare, rows_file

SIZES = (100_000, 1_000_000, 10_000_000)
URL, PASSWORD = "REPORTGEN_TEST_POSTGRES", "REPORTGEN_TEST_POSTGRES_PASSWORD"
COLUMNS = "id bigint, y integer, champion double precision, challenger double precision, segment text, date date"


def load(connection, data):
    connection.execute(f"drop table if exists benchmark; create table benchmark ({COLUMNS})")
    with connection.cursor().copy("copy benchmark from stdin (format csv, header)") as copy, data.open("rb") as file:
        while block := file.read(1 << 20):
            copy.write(block)
    connection.execute("vacuum analyze benchmark")


def commands_for(data):
    parquet = WORK / f"{data.stem}.parquet"
    duckdb.read_csv(data).write_parquet(str(parquet))
    datasets = {
        "Parquet": {"path": parquet.name},
        "PostgreSQL": {"url": os.environ[URL], "password_env": PASSWORD, "table": "benchmark"},
        "Spark": {"spark": "local[*]", "table": f"parquet.`{parquet}`"},
    }
    return {
        name: ours("build", config_file(name, data, {"datasets": {"test": own}} | REPORT), "--format", "html")
        for name, own in datasets.items()
    }


def main():
    prepare()
    print("| Rows | Parquet | PostgreSQL | Spark |\n" + "| --- " * 4 + "|")
    with psycopg.connect(os.environ[URL], password=os.environ[PASSWORD], autocommit=True) as connection:
        for rows in map(int, sys.argv[1:] or SIZES):
            load(connection, data := rows_file(rows))
            seconds = (f"{timing.seconds:.1f}" for timing in medians(commands_for(data), 3).values())
            print(f"| {rows:,} | {' | '.join(seconds)} |", flush=True)
        connection.execute("drop table benchmark")


if __name__ == "__main__":
    main()
