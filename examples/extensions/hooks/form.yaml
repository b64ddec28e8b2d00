id: hooks-example
fields:
  - {id: weight, type: number, question: "Most recent weight in pounds?"}
