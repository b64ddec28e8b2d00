name: latest_lab
description: The patient's latest result for one laboratory test, from the EMR.
url: ${EMR_URL:-http://127.0.0.1:8765}/patients/{patient_id}/labs/{test}
headers:
  Authorization: Bearer ${EMR_TOKEN:-example}
parameters:
  test: {enum: [potassium, creatinine], description: Which test.}
evidence: true
timeout_s: 5
