"""A stand-in pharmacy that gives every patient the same invented history."""

from mcp.server.mcpserver import MCPServer

FILLS = {"furosemide": "Furosemide 40 mg was dispensed on 2026-03-02, 30 tablets."}
server = MCPServer("pharmacy")


@server.tool()
def last_fill(patient_id: str, drug: str) -> str:
    """When the patient last collected a medicine, by its generic name."""
    return FILLS.get(drug.lower(), "")


if __name__ == "__main__":
    server.run()
