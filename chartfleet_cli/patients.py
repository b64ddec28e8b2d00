"""Reading and storing chart files for a command. The patients that they hold are never merged."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path

from chartfleet.contracts.base import digest, parse
from chartfleet.contracts.documents import ChartFile, PatientChart, ReadOptions
from chartfleet.contracts.errors import BadInput
from chartfleet.contracts.jobs import Owner

LISTED = 10


def read(
    paths: Sequence[Path], options: ReadOptions, **supplied: object
) -> tuple[list[ChartFile], list[PatientChart]]:
    from chartfleet.formats.charts import read_charts
    from chartfleet.formats.files import collect

    known = {name: value for name, value in supplied.items() if value is not None}
    files = [file.model_copy(update=known) for file in collect(paths)]
    if "external_id" in known and len(files) > 1:
        raise BadInput("--external-id names one file, and several were given")
    return files, read_charts(files, options)


def choose(
    charts: Sequence[PatientChart], source_patient: str | None, patient_id: str | None = None
) -> PatientChart:
    if len(charts) == 1 and source_patient is None:
        return charts[0]
    wanted = source_patient or patient_id
    chosen = [chart for chart in charts if wanted and wanted in (chart.source_id, *chart.patient.identifiers)]
    if len(chosen) == 1:
        return chosen[0]
    named = [chart for chart in charts if chart.source_id]
    listed = ", ".join(f"{chart.source_id} ({len(chart.documents)} documents)" for chart in named[:LISTED])
    raise BadInput(
        f"the files hold {len(named)} patients: {listed}{', …' if len(named) > LISTED else ''}. "
        "Choose one with --source-patient ID, or split them with `chart add --all-patients`."
    )


def add(
    entity_id: str,
    patient_id: str | None,
    paths: Sequence[Path],
    source_patient: str | None,
    options: ReadOptions,
) -> str:
    """Store one patient's files for a job, and return the patient's id."""
    files, charts = read(paths, options)
    chart = choose(charts, source_patient, patient_id)
    # The same files make the same patient, whose embeddings are then reused. Other files never join them.
    patient_id = patient_id or f"run-{digest([d.id for d in chart.documents], chart.skipped)[:12]}"
    store(entity_id, {patient_id: chart}, files if len(charts) == 1 else [], options)
    return patient_id


def store(
    entity_id: str, charts: Mapping[str, PatientChart], files: Sequence[ChartFile], options: ReadOptions
) -> None:
    """Store what was read. Leave out `files` that hold several patients, since a purge could not part them."""
    from chartfleet.environment import SharedSettings
    from chartfleet.link import Link
    from chartfleet.store import uploads

    with closing(Link(SharedSettings.load())) as link:
        for patient_id, chart in charts.items():
            owner = parse(Owner, {"entity_id": entity_id, "patient_id": patient_id}, "chart")
            uploads.add(link.db, owner, files or [chart], options, read_as=chart)
