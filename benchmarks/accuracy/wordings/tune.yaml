# Sentences for the invented charts that the reader is tuned on. `says` states a value {v} of the patient,
# `change` replaces an {old} one, and `traps` only seem to: a relative's value, a goal, a plan, a lookalike.
dates: ["%m/%d/%Y", "%Y-%m-%d", "%B %d, %Y"]
filler:
  - Alert and oriented to person, place and time.
  - Lungs clear to auscultation.
  - Reviewed the emergency plan and the agency's 24 hour number.
  - Appetite is fair.
  - Bowel sounds are present in all 4 quadrants.
  - Home is clean and free of clutter.
  - Taught hand washing and signs of infection.
  - Sleeps about 7 hours a night.
  - Visit lasted 45 minutes.
  - Pill box was filled for the week.
  - Temperature 98.4 F, respirations 18.
  - Tolerated the visit well.
topics:
  weight:
    type: number
    ask: ["What is the most recent weight in pounds?", "Current weight (lb)"]
    range: [120, 230]
    changes: true
    says: ["Weight today {v} lb.", "Wt {v} lbs, standing scale.", "{She} weighs {v} pounds this morning."]
    change: ["Weight is {v} lb, compared with {old} lb at the last check."]
    traps: ["Goal weight is {v} lb.", "Call the office if weight is over {v} lb.", "{She} weighed {v} lb ten years ago."]
  furosemide:
    type: number
    ask: ["What is the current dose of furosemide in mg?", "Furosemide dose (mg)"]
    values: [10, 20, 40, 60, 80]
    changes: true
    says: ["Takes furosemide {v} mg every morning.", "Medications: aspirin 81 mg, furosemide {v} mg daily, atorvastatin 5 mg."]
    change: ["Furosemide was changed from {old} mg to {v} mg daily.", "New order: furosemide {v} mg daily (was {old} mg)."]
    traps: ["Takes pantoprazole {v} mg before breakfast.", "{Her} brother takes furosemide {v} mg."]
  systolic:
    type: number
    ask: ["What is the latest systolic blood pressure?"]
    range: [104, 170]
    changes: true
    says: ["BP {v}/78, pulse 72.", "Blood pressure {v}/84 sitting, left arm."]
    traps: ["Notify the physician for systolic blood pressure above {v}."]
  pain:
    type: number
    ask: ["What is the patient's current pain score, from 0 to 10?", "Most recent pain rating"]
    range: [1, 10]
    changes: true
    says: ["Pain {v}/10 in the lower back.", "{She} rates the pain as {v} out of 10."]
    traps: ["Goal: pain of {v} or less by discharge."]
  a1c:
    type: number
    ask: ["What was the last hemoglobin A1c?"]
    values: [5.9, 6.4, 7.1, 7.8, 8.3, 9.2]
    says: ["HbA1c {v}%.", "Labs showed an A1c of {v} and a creatinine of 1.1."]
    traps: ["Hemoglobin was 12.6 g/dL.", "Target A1c is below {v}."]
  flu_shot:
    type: date
    ask: ["On what date did the patient receive the flu vaccine?", "Date of influenza vaccination"]
    says: ["Influenza vaccine given {v}.", "{She} had a flu shot on {v} at the pharmacy."]
    traps: ["Pneumococcal vaccine given {v}.", "{Her} daughter had a flu shot on {v}.", "Discussed the flu vaccine."]
  admitted:
    type: date
    ask: ["When was the patient admitted to the hospital?", "Hospital admission date"]
    says: ["Admitted to the hospital on {v} with shortness of breath.", "Admission date: {v}."]
    traps: ["Last seen by the dentist on {v}.", "{Her} son was admitted to the hospital on {v}."]
  allergy:
    type: text
    ask: ["What drug is the patient allergic to?", "Drug allergy"]
    values: [penicillin, codeine, sulfa, morphine, ciprofloxacin]
    says: ["Allergies: {v}.", "{She} is allergic to {v}, which causes a rash."]
    traps: ["{Her} mother was allergic to {v}.", "{She} is not allergic to {v}.", "Has tolerated {v} in the past."]
  physician:
    type: text
    ask: ["Who is the primary care physician?"]
    values: [Okafor, Lindgren, Patel, Castillo, Nguyen]
    says: ["Primary care physician: Dr. {v}.", "{She} sees Dr. {v} for primary care."]
    traps: ["Cardiologist: Dr. {v}.", "The surgeon was Dr. {v}."]
  oxygen:
    type: boolean
    ask: ["Does the patient use oxygen at home?", "Is the patient on home oxygen?"]
    changes: true
    says:
      true: ["Uses oxygen at 2 L/min by nasal cannula at home.", "{She} is on home oxygen around the clock."]
      false: ["{She} does not use oxygen at home.", "No home oxygen."]
    traps: ["Oxygen saturation 94%.", "{Her} sister uses oxygen at home.", "May need home oxygen if breathing worsens."]
  smokes:
    type: boolean
    ask: ["Does the patient smoke?", "Current smoker?"]
    says:
      true: ["{She} smokes half a pack a day.", "Current smoker, 10 cigarettes daily."]
      false: ["{She} has never smoked.", "Denies smoking.", "Quit smoking in 1998."]
    traps: ["{Her} son smokes outside.", "Smoke detectors are working."]
  chest_pain:
    type: boolean
    ask: ["Does the patient currently have chest pain?"]
    changes: true
    says:
      true: ["Reports chest pain when climbing stairs.", "No fever, but {She} complains of chest pain today."]
      false: ["Denies dizziness, nausea or chest pain.", "No chest pain."]
    traps: ["Instructed to call 911 for chest pain.", "Chest x-ray was clear."]
  device:
    type: choice
    ask: ["Which walking aid does the patient use now?", "Assistive device"]
    options: [cane, walker, wheelchair, none]
    changes: true
    says:
      cane: ["Walks with a single-point cane.", "{She} gets around with a cane."]
      walker: ["Ambulates with a rolling walker.", "{She} now uses a walker instead of a cane."]
      wheelchair: ["Uses a wheelchair for all mobility."]
      none: ["Walks without any assistive device or walking aid."]
    traps: ["{Her} brother uses a wheelchair.", "Will consider a walker if balance gets worse."]
  lives:
    type: choice
    ask: ["Who does the patient live with?", "Living situation"]
    options: [alone, spouse, daughter, assisted living]
    says:
      alone: ["{She} lives alone in an apartment.", "Lives alone."]
      spouse: ["Lives with spouse in a two-story home."]
      daughter: ["{Her} daughter lives with the patient.", "Lives with a daughter."]
      assisted living: ["Resides in an assisted living facility."]
    traps: ["{Her} daughter lives in another state.", "{She} should not be left alone in the shower."]
  conditions:
    type: multi_choice
    ask: ["Which of these conditions does the patient have?"]
    options: [diabetes, hypertension, asthma, stroke]
    says: ["History of {v}.", "Past medical history includes {v}.", "{She} is followed for {v}."]
    traps: ["No history of {v}.", "{Her} father had {v}.", "Family history: {v}.", "Denies {v}."]
