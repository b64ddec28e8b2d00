"""A FastAPI backend that has each visit's note read by Chartfleet, and hears of the end by webhook."""

import os
from typing import Annotated
from urllib.parse import quote

import httpx
from fastapi import Body, FastAPI, HTTPException, Request
from standardwebhooks import Webhook, WebhookVerificationError

FORM = {"id": "intake", "fields": [{"id": "weight", "type": "number", "question": "Weight today in pounds?"}]}

app = FastAPI()
webhook = Webhook(os.environ["CHARTFLEET_WEBHOOK_SECRET"])
chartfleet = httpx.AsyncClient(
    base_url=os.environ.get("CHARTFLEET_URL", "http://127.0.0.1:8000") + "/v1",
    headers={"Authorization": f"Bearer {os.environ['CHARTFLEET_KEY']}"},
    timeout=30,
)
answers = {}  # Your database.


@app.put("/visits/{visit_id}", status_code=202)
async def save_visit(visit_id: str, patient_id: Annotated[str, Body()], note: Annotated[str, Body()]):
    documents = {"documents": [{"external_id": visit_id, "text": note}]}
    (
        await chartfleet.post(f"/patients/{quote(patient_id, safe='')}/documents", json=documents)
    ).raise_for_status()
    job = {"patient_id": patient_id, "episode_id": visit_id, "form": FORM}
    # With this key, a repeated request starts no second job.
    submitted = await chartfleet.post("/jobs", json=job, headers={"Idempotency-Key": f"visit-{visit_id}"})
    return {"job_id": submitted.raise_for_status().json()["job_id"]}


@app.post("/hooks/chartfleet", status_code=204)
async def job_ended(request: Request):
    try:
        event = webhook.verify(await request.body(), dict(request.headers))
    except WebhookVerificationError:
        raise HTTPException(401) from None
    # A message may come twice, and it holds ids alone: read the result, and store it in a way that can repeat.
    result = (await chartfleet.get(f"/jobs/{event['data']['job_id']}")).raise_for_status().json()
    answers[result["episode_id"]] = {item["id"]: item["value"] for item in result["items"]}


@app.get("/visits/{visit_id}")
async def read_visit(visit_id: str):
    return {"answers": answers.get(visit_id)}
