// Add a note, fill a form from it, and follow the job to its result. Needs Node 18 or later, and no package.
import { readFile } from "node:fs/promises";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";

const { CHARTFLEET_URL = "http://127.0.0.1:8000", CHARTFLEET_KEY } = process.env;

async function api(path, body, headers = {}) {
  const response = await fetch(`${CHARTFLEET_URL}/v1${path}`, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${CHARTFLEET_KEY}`, "Content-Type": "application/json", ...headers },
    body: body && JSON.stringify(body),
  });
  if (!response.ok) throw new Error(`${response.status}: ${(await response.json()).detail}`);
  return response;
}

async function resultOf(jobId) {
  const { body } = await api(`/jobs/${jobId}/events`);
  let event;
  for await (const line of createInterface({ input: Readable.fromWeb(body) })) {
    if (line.startsWith("event: ")) event = line.slice(7);
    if (!line.startsWith("data: ")) continue;
    const data = JSON.parse(line.slice(6));
    if (event === "progress") console.error(`${data.done} of ${data.total}`);
    if (event === "error") throw new Error(data.detail);
    if (event === "result") return data;
  }
  throw new Error("the stream ended early; the job goes on, so follow it again");
}

const text = await readFile(new URL("note.txt", import.meta.url), "utf8");
await api("/patients/43/documents", { documents: [{ external_id: "visit-9", date: "2026-03-02", text }] });

const form = { id: "intake", fields: [{ id: "weight", type: "number", question: "Weight today in pounds?" }] };
const submitted = await api("/jobs", { patient_id: "43", form }, { "Idempotency-Key": "node-visit-9" });

for (const item of (await resultOf((await submitted.json()).job_id)).items) {
  console.log(item.id, item.status, item.value, JSON.stringify(item.citations.map((each) => each.quote)));
}
