rules:
  - tool: submit_report
    answer: {report: She now takes 40 mg a day.}
    quotes: [Furosemide was raised from 20 mg to 40 mg daily]
  - when: diuretic dose
    lookups:
      - run_agent: {agent: pharmacist, task: Trace furosemide.}
    answer: "40"
    quotes: [Furosemide was raised from 20 mg to 40 mg daily]
