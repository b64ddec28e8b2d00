#!/bin/sh
# Upload a note, fill a form from it, follow the job, and print the answers as CSV. Needs curl and jq.
set -eu
here=$(dirname "$0")

api() {
  path=$1 && shift
  curl --silent --show-error --fail-with-body --header "Authorization: Bearer $CHARTFLEET_KEY" \
    "${CHARTFLEET_URL:-http://127.0.0.1:8000}/v1$path" "$@"
}

api /patients/42/documents --form "files=@$here/note.txt" >&2

job=$(api /jobs --header "Idempotency-Key: curl-visit-9" --header "Content-Type: application/json" --data '{
  "patient_id": "42",
  "form": {"id": "intake", "fields": [{"id": "weight", "type": "number", "question": "Weight today in pounds?"}]}
}' | jq --exit-status --raw-output .job_id)

# The stream closes when the job has ended.
api "/jobs/$job/events" --no-buffer >&2
api "/jobs/$job/export?format=csv"
