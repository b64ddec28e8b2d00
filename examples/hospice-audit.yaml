# Not reviewed by a clinician. Check each question against your own rules before you rely on it.
# Dates used: election (the day that the hospice election took effect) and benefit_period_start.
id: hospice
title: Hospice audit (not reviewed by a clinician)
questions:
  - id: election_signed
    question: Is the hospice election statement signed by the patient or a representative?
  - id: terminal_illness_certified
    question: Did a physician certify a life expectancy of six months or less?
    window: {anchor: benefit_period_start, days_before: 15, days_after: 2}
  - id: initial_assessment
    question: Did a registered nurse complete the initial assessment?
    window: {anchor: election, days_after: 2}
  - id: comprehensive_assessment
    question: Did the interdisciplinary group complete the comprehensive assessment?
    window: {anchor: election, days_after: 5}
  - id: plan_reviewed
    question: From the election on, did the interdisciplinary group review the plan of care at least every 15 days?
  - id: face_to_face
    question: If this is the third or a later benefit period, did a hospice physician or nurse practitioner have a face-to-face encounter with the patient?
    window: {anchor: benefit_period_start, days_before: 30}
  - id: bereavement_assessment
    question: Were the family's bereavement needs assessed?
    window: {anchor: election, days_after: 5}
