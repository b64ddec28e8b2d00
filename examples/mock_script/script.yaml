# Scripts the mock provider for the demo chart in chartfleet_cli/demo. The first rule that matches is played.
rules:
  # A form field, and a chat question with the same words.
  - when: weight in pounds
    answer: 173
    quotes: [Weight today 173 lb.]
    say: She weighed 173 lb at the last visit.

  # The model searches before it answers.
  - when: walking aid
    lookups:
      - search_chart: {query: walker}
    answer: {value: walker, confidence: 0.8}
    quotes: [She was fitted with a front-wheeled walker today and now uses the walker for all walking.]

  # The chart does not hold this quote, so the gates withhold the answer.
  - when: flu vaccine
    answer: 2026-03-02
    quotes: [Influenza vaccine was given on 03/02/2026.]

  # A slow refusal, which ends as an error.
  - when: hearing aid
    delay_s: 0.1
    fault: refused

  # An audit question.
  - when: face-to-face encounter
    answer: {verdict: pass, rationale: The visit was about her heart failure.}
    quotes:
      - I saw Mrs. Whitlock in person today for a face-to-face encounter about her heart failure, which is the
        main reason she needs home health care.
