"""The names that the columns of a note export go by, best first."""

_NAMES = {
    "text": "note text, note, note body, note content, clinical note, progress note, document text,"
    " report text, full text, body, content, narrative, notes, report, transcription,"
    " transcript, comments, comment",
    "id": "note id, document id, doc id, report id, external id, record id, row id, note number, uuid",
    "date": "date of service, service date, dos, visit date, date of visit, encounter date, date, note date,"
    " chart date, contact date, document date, report date, note datetime, chart time, date time, timestamp,"
    " authored, created at, created, created date",
    "title": "note title, document title, subject, description",
    "kind": "note type, document type, doc type, type, category, visit type",
    "status": "note status, document status",
    "version": "version number, revision, updated at, last updated, modified at",
    "line": "line number, line no, note line",
    "signed_by": "signer, electronically signed by, authenticated by, signature, signed",
    "signed_at": "signed on, signed date, date signed, signature date",
    "patient_id": "pat id, pt id, subject id, person id, member id, client id, resident id, patient number,"
    " patient no, patient identifier, pid, patient key, pat key, patient num, pat num, patient uuid,"
    " patient guid, patient ref, patient reference, patient code, empi, mpi, nhs number",
    "mrn": "patient mrn, pat mrn id, medical record number, medical record no, chart number",
    "patient_name": "pat name, pt name, client name, resident name, member name, full name",
    "patient": "client, resident, pt",
    "last_name": "patient last name, family name, surname",
    "first_name": "patient first name, given name",
    "birth_date": "dob, date of birth, patient dob, patient birth date",
    "sex": "gender, patient sex, patient gender",
}
COLUMNS = {key: tuple(names.split(", ")) for key, names in _NAMES.items()}
PATIENT_KEYS = ("patient_id", "mrn", "patient_name", "patient", "last_name")
