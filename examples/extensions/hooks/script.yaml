rules:
  - when: weight
    lookups:
      - search_chart: {query: psychotherapy notes}  # blocked
      - search_chart: {query: weight}
    answer: "177"
    quotes: [Weight today 177 lb]
