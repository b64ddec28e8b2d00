# Sentences for the invented charts that figures are reported on. Never tune against these.
# They share no sentence or question with the tune files, and nearly all of their topics are different.
dates: ["%m/%d/%y", "%b. %d, %Y", "%d-%b-%Y"]
filler:
  - Greeted the nurse at the door, dressed for the day.
  - Nail beds pink, capillary refill under 3 seconds.
  - Speech is clear and face is symmetric.
  - Throw rugs have been taken up in 2 rooms.
  - Had oatmeal and fruit for breakfast.
  - Rights and responsibilities were gone over again.
  - Last bowel movement was yesterday.
  - Practiced 5 sit-to-stands from the kitchen chair.
  - Has no questions about the schedule.
  - Identity checked by name and address.
  - The porch has 4 steps and a rail.
  - The cat was shut in the bedroom during the visit.
topics:
  temperature:
    type: number
    ask: ["Latest temperature, in degrees Fahrenheit", "What is the patient's most recent temperature (F)?"]
    values: [97.4, 97.9, 98.2, 98.8, 99.3, 100.1]
    changes: true
    says: ["Temp {v} F orally.", "VS: temperature {v}, pulse 76, sat 96%.", "Tympanic temperature read {v} F."]
    traps: ["Call the on-call nurse for a temperature of {v} F or more.", "Bath water temperature was {v} F."]
  gabapentin:
    type: number
    ask: ["What is the present gabapentin dose, in mg?", "Gabapentin: mg per dose now"]
    values: [100, 200, 300, 400, 600]
    changes: true
    says: ["Gabapentin {v} mg three times a day for neuropathy.", "Reconciled: metformin 850 mg, gabapentin {v} mg, vitamin D 25 mcg."]
    change: ["Neurology titrated gabapentin from {old} mg to {v} mg.", "Gabapentin {v} mg TID starts today, superseding the {old} mg order."]
    traps: ["Allopurinol {v} mg once a day.", "The dog is on gabapentin {v} mg, kept on another shelf.", "If the burning persists, gabapentin {v} mg is the next step."]
  walked:
    type: number
    ask: ["How many feet did the patient walk at the last visit?", "Most recent distance walked, in feet"]
    values: [25, 40, 60, 75, 120, 150]
    changes: true
    says: ["Walked {v} feet with one rest.", "Gait training: walked a distance of {v} ft indoors."]
    traps: ["Short-term goal: walk {v} feet.", "The oxygen tubing is {v} feet long."]
  creatinine:
    type: number
    ask: ["What is the latest creatinine, in mg/dL?", "Last serum creatinine"]
    values: [0.8, 1.1, 1.4, 1.7, 2.1, 2.6]
    changes: true
    says: ["BMP resulted: BUN 24, creatinine {v}, CO2 25.", "Creatinine {v} mg/dL on this morning's draw."]
    change: ["Creatinine moved from {old} to {v} mg/dL."]
    traps: ["Baseline creatinine is around {v}.", "Magnesium {v} mg/dL."]
  phq:
    type: number
    ask: ["What is the most recent PHQ-9 score?"]
    range: [2, 20]
    changes: true
    says: ["PHQ-9 score {v}.", "Depression screen repeated, with a PHQ-9 of {v}."]
    traps: ["GAD-7 score {v}.", "Refer to social work at a PHQ-9 above {v}."]
  wound:
    type: number
    ask: ["Current length of the wound, in cm"]
    values: [1.5, 2.2, 3.4, 4.1, 5.6]
    changes: true
    says: ["Wound length {v} cm, width 1.2 cm.", "The sacral wound is {v} cm in length."]
    traps: ["Calf circumference 34 cm.", "An old scar is {v} cm in length."]
  pacemaker:
    type: date
    ask: ["When was the pacemaker implanted?", "Pacemaker implant date"]
    says: ["Dual-chamber pacemaker implanted {v}.", "Had a pacemaker implanted on {v} for heart block."]
    traps: ["Pacemaker check was done remotely on {v}.", "A lens was implanted on {v}."]
  tetanus:
    type: date
    ask: ["Date of the last tetanus booster", "When did the patient get a tetanus booster?"]
    says: ["Tetanus booster administered {v}, left deltoid.", "Urgent care gave a tetanus booster on {v}."]
    traps: ["Declined a tetanus booster on {v}.", "COVID booster administered {v}."]
  antibiotic:
    type: text
    ask: ["Which antibiotic is the patient taking?", "Name of the antibiotic"]
    values: [cefdinir, levofloxacin, clindamycin, nitrofurantoin, linezolid]
    says: ["Antibiotic: {v}.", "Is on day 3 of the antibiotic {v}."]
    traps: ["{Her} stepson takes the antibiotic {v}.", "The culture is resistant to {v}."]
  occupation:
    type: text
    ask: ["What was the patient's occupation?", "Occupation"]
    values: [welder, teacher, bookkeeper, electrician, librarian]
    says: ["Occupation: retired {v}.", "By occupation {She} was a {v} for 30 years."]
    traps: ["{Her} father was a {v} by occupation.", "Occupational therapy visits twice a week."]
  nausea:
    type: boolean
    ask: ["Does the patient have nausea at this time?", "Any nausea now?"]
    changes: true
    says:
      true: ["Bothered by nausea after meals.", "Has not vomited, yet nausea lingers."]
      false: ["Free of nausea.", "Nausea has subsided.", "GI: no heartburn, nausea, or diarrhea."]
    traps: ["Side effects reviewed, including nausea.", "Ondansetron is on hand in case of nausea."]
  dialysis:
    type: boolean
    ask: ["Is the patient on dialysis?", "Does the patient receive dialysis?"]
    says:
      true: ["Goes to dialysis Monday, Wednesday and Friday.", "Dialysis runs three times a week through a left arm fistula."]
      false: ["Has never been on dialysis.", "Kidney disease is managed without dialysis."]
    traps: ["{Her} late wife was on dialysis.", "Nephrology thinks dialysis could be needed in a year."]
  cpap:
    type: boolean
    ask: ["Does the patient currently use CPAP?"]
    changes: true
    says:
      true: ["Sleeps with CPAP every night.", "CPAP in use, mask fits."]
      false: ["Refuses to use CPAP.", "Has stopped using CPAP.", "CPAP: no."]
    traps: ["The CPAP in the bedroom is {Her} partner's.", "A sleep study will show whether CPAP is needed."]
  bearing:
    type: choice
    ask: ["What is the current weight-bearing status?", "Weight-bearing order now in force"]
    options: [full, as tolerated, partial, toe touch]
    changes: true
    says:
      full: ["Cleared for full weight bearing.", "Weight bearing: full."]
      as tolerated: ["Weight bearing as tolerated on the right leg."]
      partial: ["Remains partial weight bearing.", "Orthopedics ordered partial weight bearing."]
      toe touch: ["Toe touch weight bearing only."]
    traps: ["Expected to reach full weight bearing in six weeks.", "Advance diet as tolerated."]
  payer:
    type: choice
    ask: ["What is the patient's primary insurance?", "Primary payer"]
    options: [Medicare, Medicaid, Tricare, self-pay]
    says:
      Medicare: ["Primary insurance is Medicare.", "Covered by Medicare parts A and B."]
      Medicaid: ["Medicaid is the primary payer.", "Insurance: Medicaid."]
      Tricare: ["Insured through Tricare."]
      self-pay: ["Has no insurance and is self-pay."]
    traps: ["Was turned down for Medicaid last year.", "{Her} sister is covered by Tricare."]
  equipment:
    type: multi_choice
    ask: ["Which of this equipment does the patient have at home?"]
    options: [commode, nebulizer, hospital bed, shower chair]
    says: ["Owns a {v}.", "The {v} is set up and in use.", "Equipment at home includes a {v}."]
    traps: ["Does not own a {v}.", "A {v} would be useful.", "A neighbor has a {v}.", "There is no {v} in the home."]
