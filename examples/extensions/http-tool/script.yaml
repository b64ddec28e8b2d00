rules:
  - when: potassium
    lookups:
      - latest_lab: {test: potassium}
    answer: "3.4"
    quotes: ["Potassium 3.4 mmol/L, collected 2026-03-03."]
