# Not reviewed by a clinician. Check each question against your own rules before you rely on it.
# Dates used: start_of_care, referral and recertification (the first day of the next 60-day period).
id: home-health
title: Home health audit (not reviewed by a clinician)
questions:
  - id: face_to_face
    question: Did a face-to-face encounter with a physician or allowed practitioner address the main reason for home care?
    window: {anchor: start_of_care, days_before: 90, days_after: 30}
  - id: initial_visit
    question: Did a nurse or therapist make the initial assessment visit?
    window: {anchor: referral, days_after: 2}
  - id: comprehensive_assessment
    question: Was the comprehensive start-of-care assessment completed?
    window: {anchor: start_of_care, days_after: 5}
  - id: medication_review
    question: Were all of the patient's medicines reviewed or reconciled?
    window: {anchor: start_of_care, days_after: 5}
  - id: plan_of_care_signed
    question: Is the plan of care signed by a physician or allowed practitioner?
  - id: homebound
    question: Does the chart say why the patient is homebound?
  - id: order_before_therapy
    question: If physical therapy was given, was it ordered before the first therapy visit?
  - id: aide_supervision
    question: If the patient has a home health aide, did a nurse or therapist make a supervisory visit at least every 14 days?
  - id: recertification_assessment
    question: Was the comprehensive assessment updated for recertification?
    window: {anchor: recertification, days_before: 5}
