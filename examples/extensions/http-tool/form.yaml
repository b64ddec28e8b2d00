id: http-tool-example
fields:
  - {id: potassium, type: number, question: "Latest potassium in mmol/L?"}
