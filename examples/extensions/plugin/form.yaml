id: plugin-example
fields:
  - {id: filled, type: date, question: "When was the diuretic last filled?"}
