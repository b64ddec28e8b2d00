rules:
  - when: last filled
    lookups:
      - pharmacy__last_fill: {drug: furosemide}
    answer: "2026-03-02"
    quotes: [Furosemide 40 mg was dispensed on 2026-03-02]
