# For the invented demo chart. Not reviewed by a clinician.
id: demo-audit
title: Start-of-care audit
questions:
  - id: face_to_face
    question: Did a face-to-face encounter address the main reason for home health care?
    window: {anchor: start_of_care, days_before: 90, days_after: 30}
  - id: fall_risk
    question: Was a fall risk assessment completed within 5 days of the start of care?
  - id: depression_screening
    question: Was a depression screening done?
    window: {anchor: start_of_care, days_after: 5}
  - id: therapy_evaluation
    question: Was the physical therapy evaluation done within 5 days of the start of care?
  - id: plan_of_care_signed
    question: Did the physician sign the plan of care?
  - id: medicines_reconciled
    question: Were medicines reconciled with the discharge list within 2 days of the referral?
