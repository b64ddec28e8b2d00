id: sub-run-example
fields:
  - {id: dose, type: number, question: "Current daily diuretic dose in mg?"}
