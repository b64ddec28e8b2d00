"""A stand-in EMR on loopback that gives every patient the same invented results."""

from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

RESULTS = {
    "potassium": "Potassium 3.4 mmol/L, collected 2026-03-03.",
    "creatinine": "Creatinine 1.1 mg/dL, collected 2026-03-03.",
}


class Emr(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        result = RESULTS.get(self.path.rpartition("/")[2], "")
        self.send_response(200 if result else 404)
        self.send_header("Content-Type", "text/plain; charset=utf-8")
        self.end_headers()
        self.wfile.write(result.encode())


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", 8765), Emr).serve_forever()
