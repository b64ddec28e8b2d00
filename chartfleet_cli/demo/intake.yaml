id: intake
title: Home health intake
fields:
  - {id: primary_diagnosis, type: text, question: "What is the primary diagnosis?"}
  - {id: discharge_date, type: date, question: "On what date was the patient discharged from the hospital?"}
  - {id: weight, type: number, question: "Most recent weight in pounds?"}
  - {id: ejection_fraction, type: number, question: "What is the ejection fraction, in percent?"}
  - {id: furosemide_dose, type: number, question: "What is the current dose of furosemide in mg?"}
  - {id: allergies, type: text, question: "What drug is the patient allergic to?"}
  - {id: home_oxygen, type: boolean, question: "Does the patient use oxygen at home?"}
  - {id: walking_aid, type: choice, question: "Which walking aid does the patient use now?", options: [cane, walker, wheelchair, none]}
  - id: living_situation
    type: checkbox_group
    question: "Who does the patient live with? Check only one."
    options: [alone, with a spouse, with other family, in a facility]
  - id: conditions
    type: multi_choice
    question: "Which of these conditions does the patient have?"
    options: [heart failure, hypertension, diabetes, COPD, stroke]
  - {id: homebound_reason, type: text, question: "Why is the patient homebound?", max_chars: 120}
  # The chart does not say, so these two should come back unanswered.
  - {id: flu_vaccine_date, type: date, question: "On what date did the patient have a flu vaccine?"}
  - {id: hearing_aid, type: boolean, question: "Does the patient wear a hearing aid?"}
