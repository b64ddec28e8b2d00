# Invented cases, whose answers are known because the notes were written around them.
#   chartfleet eval --labels examples/labelled.yaml
as_of: 2026-04-01
form:
  id: visit
  fields:
    - {id: weight, type: number, question: "Most recent weight in pounds?"}
    - {id: furosemide, type: number, question: "Current furosemide dose in mg?"}
    - {id: device, type: choice, question: "Which walking aid does the patient use?", options: [cane, walker, wheelchair]}
    - {id: allergy, type: text, question: "Which drug is the patient allergic to?"}
    - {id: flu_shot, type: date, question: "On what date was the influenza vaccine given?"}

cases:
  - id: changed-dose
    documents:
      - title: Start of care
        date: 2026-03-02
        text: |
          Weight 172 lb. Takes furosemide 20 mg every morning.
          Allergic to penicillin, which gave her hives.
          Walks with a cane. Influenza vaccine given on 2025-10-14.
      - title: Nursing visit
        date: 2026-03-16
        text: |
          Weight today 177 lb, with swelling of both ankles.
          The cardiologist raised furosemide to 40 mg every morning.
    expected:
      weight: 177
      furosemide: 40
      device: cane
      allergy: {contains: penicillin}
      flu_shot: 2025-10-14

  - id: relatives
    documents:
      - title: Start of care
        date: 2026-03-09
        text: |
          Weight 204 lb on the home scale. He moves about the house with a walker.
          His wife, who is allergic to sulfa drugs, sets out his pills.
          Takes metformin 500 mg twice a day. Declined the influenza vaccine on 2026-03-09.
    expected:
      weight: 204
      furosemide: no_answer
      device: walker
      allergy: no_answer
      flu_shot: no_answer

  - id: late-assessment
    dates: {start_of_care: 2026-03-02}
    chart_complete: true
    questions:
      - id: face_to_face
        question: Did a physician see the patient face to face?
        window: {anchor: start_of_care, days_before: 90, days_after: 30}
      - id: assessment
        question: Was the comprehensive assessment completed?
        window: {anchor: start_of_care, days_after: 5}
    documents:
      - title: Physician visit
        date: 2026-02-20
        text: I saw the patient face to face today for heart failure, and referred her for home nursing.
      - title: Comprehensive assessment
        date: 2026-03-12
        text: The comprehensive assessment was completed today by the nurse.
    expected:
      face_to_face: pass
      assessment: fail
