"""Seeded home-health charts whose truth is known by construction. Their sentences are in wordings/."""

import datetime as dt
import random
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from benchmarks.accuracy.cases import Case, Part
from chartfleet.contracts.documents import Document
from chartfleet.contracts.forms import Field, FieldType, Form
from chartfleet.contracts.results import Value

TITLES = (
    "Hospital discharge summary",
    "Start-of-care assessment",
    "Nursing visit",
    "Therapy visit",
    "Nursing visit",
)
TOPICS_ASKED = 12
ABSENT = 0.2
CHANGED = 0.7
TRAPPED = 0.6

Topic = Mapping[str, Any]


def invented(part: Part, patients: int) -> list[Case]:
    """Patients take a part's files of wordings in turn."""
    files = sorted((Path(__file__).parent / "wordings").glob(f"{part}*.yaml"))
    wordings = [yaml.safe_load(file.read_bytes()) for file in files]
    return [_Chart(f"invented-{part}-{n}", wordings[n % len(files)]).case() for n in range(patients)]


class _Chart:
    def __init__(self, patient_id: str, wordings: Mapping[str, Any]) -> None:
        self.patient_id, self.wordings = patient_id, wordings
        self.random = random.Random(patient_id)
        self.start = dt.date(2026, 1, 5) + dt.timedelta(self.random.randrange(200))
        self.pronouns = self.random.choice([{"She": "She", "Her": "Her"}, {"She": "He", "Her": "His"}])
        self.notes: list[list[str]] = [self.random.sample(wordings["filler"], 4) for _ in TITLES]

    def case(self) -> Case:
        topics = self.wordings["topics"]
        truth = {name: self._write(topic) for name, topic in topics.items()}
        fields = tuple(
            Field(
                id=name,
                type=FieldType(topics[name]["type"]),
                question=self.random.choice(topics[name]["ask"]),
                options=tuple(topics[name].get("options", ())),
            )
            for name in self.random.sample(list(topics), TOPICS_ASKED)
        )
        documents = [self._document(place) for place in range(len(TITLES))]
        self.random.shuffle(documents)
        form = Form(id="invented", fields=fields)
        asked = {field.id: truth[field.id] for field in fields}
        phrases = frozenset(field.id for field in fields if field.type is FieldType.TEXT)
        return Case(self.patient_id, tuple(documents), form, asked, phrases)

    def _write(self, topic: Topic) -> Value:
        """Put a topic into the notes, and return what is then true of the patient."""
        if topic["type"] == "multi_choice":
            return self._write_each(topic)
        value, other = self.random.sample(self._values(topic), 2)
        if self.random.random() < TRAPPED:
            self._say(topic["traps"], other, self.random.randrange(len(TITLES)))
        if self.random.random() < ABSENT:
            return None
        earlier, later = sorted(self.random.sample(range(len(TITLES)), 2))
        says = topic["says"]
        if topic.get("changes") and self.random.random() < CHANGED:
            self._say(says[other] if isinstance(says, dict) else says, other, earlier)
            if "change" in topic and self.random.random() < 0.5:
                says = topic["change"]
        self._say(says[value] if isinstance(says, dict) else says, value, later, other)
        return value.isoformat() if isinstance(value, dt.date) else value

    def _write_each(self, topic: Topic) -> Value:
        kinds = {option: self.random.choice(["says", "says", "traps", None]) for option in topic["options"]}
        for option, kind in kinds.items():
            if kind:
                self._say(topic[kind], option, self.random.randrange(len(TITLES)))
        return [option for option, kind in kinds.items() if kind == "says"] or None

    def _values(self, topic: Topic) -> list[Any]:
        if topic["type"] == "date":
            return [self.start - dt.timedelta(days) for days in range(1, 90)]
        if "range" in topic:
            return list(range(*topic["range"]))
        return list(topic.get("values") or topic["says"])

    def _say(self, templates: list[str], value: Any, place: int, old: Any = None) -> None:
        if isinstance(value, dt.date):
            value = value.strftime(self.random.choice(self.wordings["dates"]))
        self.notes[place].append(self.random.choice(templates).format(v=value, old=old, **self.pronouns))

    def _document(self, place: int) -> Document:
        date, said = self.start + dt.timedelta(4 * place), self.notes[place]
        self.random.shuffle(said)
        body = "".join(sentence + self.random.choice([" ", "\n", "\n\n"]) for sentence in said).strip()
        text = f"{TITLES[place]}\nDate: {date}\n\n{body}\n\nElectronically signed by J. Ames, RN on {date}\n"
        return Document(text=text, title=TITLES[place], date=date)
