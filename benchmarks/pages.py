"""The review page's load times, from a real `chartfleet serve` on PostgreSQL.

    python -m benchmarks.pages [--answers 100000] [--fields 100]

Each patient has one finished job, stored and gated by the real code from drafts that are written here: no model
runs. A time is that of one signed-in request over loopback, to the last byte of its HTML.
"""

import argparse
import contextlib
import statistics
import tempfile

from benchmarks.regrade import PAGE_MS, seed
from benchmarks.rig import report
from tests.support.api import start_server
from tests.support.fleet import Fleet
from tests.support.pages import Tab
from tests.support.review import ACME, Desk
from tests.support.servers import Postgres

REPEATS = 21
ROW, ANSWER = "//a[@class='row']", "//*[@id='answers']/a"


def measure(tab: Tab, name: str, path: str, shows: str) -> bool:
    """`shows` is an XPath that the page must match, so that an error is never what is timed."""
    pages = [tab.get(f"/review{path}") for _ in range(REPEATS)]
    assert all(page.status_code == 200 and page.tree.xpath(shows) for page in pages), name
    spent = [1000 * page.elapsed.total_seconds() for page in pages]
    median = statistics.median(spent)
    report(name, f"median {median:.0f} ms, slowest {max(spent):.0f} ms", f"{PAGE_MS} ms", median < PAGE_MS)
    return median < PAGE_MS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=int, default=100_000)
    parser.add_argument("--fields", type=int, default=100)
    given = parser.parse_args()
    with contextlib.ExitStack() as stack:
        postgres = Postgres(durable=True).start()
        stack.callback(postgres.remove)
        url = postgres.new_database()
        desk = stack.enter_context(Desk(url))
        for patient in range(given.answers // given.fields):
            job = seed(desk, patient, given.fields)
        fleet = Fleet(stack, stack.enter_context(tempfile.TemporaryDirectory()), url)
        tab = stack.enter_context(Tab(start_server(fleet.spawn).url))
        tab.sign_in(desk.db)
        [(stored,)] = fleet.rows("SELECT count(*) FROM answers")
        late = desk.client.worklist(**ACME, patient_id=job.patient_id)[0]
        print(f"{stored:,} stored answers, {given.fields} to a job; {REPEATS} loads of each page")
        empty = "//*[@class='empty']"
        pages = [
            ("Worklist", "", f"({ROW})[50]"),
            ("Worklist, its last page", f"?after={late.cursor - 1}", ROW),
            ("Worklist by a common flag", "?flag=low_confidence", f"({ROW})[50]"),
            (
                "Worklist by status, form and patient",
                f"?status=no_answer&form=intake&patient={job.patient_id}",
                ROW,
            ),
            ("Worklist by a flag that no answer has", "?flag=too_long", empty),
            ("Worklist by a status that no answer has", "?status=needs_review", empty),
            ("Missing documents, with none", "/missing", empty),
            ("Jobs", "/jobs", ROW),
            ("A job", f"/jobs/{job.id}?item=f1", f"//mark[@id='quote'] and {ANSWER}"),
        ]
        met = [measure(tab, *page) for page in pages]
    raise SystemExit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
