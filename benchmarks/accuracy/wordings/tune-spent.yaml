# Once reported on. Their mistakes have since been studied, so they now serve for tuning.
dates: ["%m/%d/%Y", "%d %B %Y", "%Y-%m-%d"]
filler:
  - Greeted the nurse at the door.
  - Speech is clear and thoughts are organized.
  - Capillary refill is under 3 seconds.
  - Ate 2 full meals yesterday.
  - Sharps were put in the proper container.
  - Grip is equal in both hands.
  - Stood for 4 minutes at the counter.
  - The calendar of visits is on the refrigerator.
  - Had a bowel movement this morning.
  - Enjoys crosswords and the radio.
  - Questions were answered.
  - Nails are trimmed and clean.
topics:
  weight:
    type: number
    ask: ["Body weight at the latest visit, in lb", "What does the patient weigh at present, in pounds?"]
    range: [115, 245]
    changes: true
    says: ["Morning weight was {v} lb in light clothes.", "P 70, R 14, wt {v} lb.", "{She} was {v} pounds on the bathroom scale."]
    change: ["Weight now {v} lb, having been {old} lb."]
    traps: ["The walker is rated for {v} lb.", "{She} would be happier at a weight of {v} lb.", "As a young adult {She} weighed {v} lb."]
  lisinopril:
    type: number
    ask: ["What dose of lisinopril is the patient on, in mg?", "Lisinopril, current mg"]
    values: [2.5, 5, 10, 20, 40]
    changes: true
    says: ["Lisinopril {v} mg is taken with breakfast.", "In the pill box: famotidine 15 mg, lisinopril {v} mg, melatonin 3 mg."]
    change: ["The doctor replaced lisinopril {old} mg with {v} mg.", "Lisinopril is now {v} mg rather than {old} mg."]
    traps: ["Rosuvastatin {v} mg at night.", "{Her} cousin was put on lisinopril {v} mg."]
  saturation:
    type: number
    ask: ["What is the latest oxygen saturation, in percent?", "Most recent SpO2"]
    range: [88, 100]
    changes: true
    says: ["SpO2 {v}% while seated.", "Oxygen saturation is {v}% on room air.", "Pulse oximetry showed {v}%."]
    traps: ["Phone the agency when oxygen saturation is below {v}%.", "Took {v}% of scheduled doses."]
  diastolic:
    type: number
    ask: ["Most recent diastolic blood pressure"]
    range: [58, 98]
    changes: true
    says: ["Seated BP was 134/{v}.", "Blood pressure measured 126/{v} mmHg in the right arm."]
    traps: ["Aim for a blood pressure of 130/{v}."]
  potassium:
    type: number
    ask: ["What was the last potassium level?", "Serum potassium (mmol/L)"]
    values: [3.2, 3.6, 3.9, 4.3, 4.8, 5.4]
    changes: true
    says: ["Chemistry: Na 139, K {v}, Cl 101.", "Potassium came back at {v} mmol/L."]
    traps: ["Takes potassium chloride 20 mEq with lunch.", "Albumin was {v} g/dL."]
  catheter_change:
    type: date
    ask: ["When was the catheter last changed?", "Date of the catheter change"]
    says: ["Catheter was changed on {v} without trouble.", "Last catheter change: {v}."]
    traps: ["The dressing was changed on {v}.", "Catheter supplies were delivered on {v}."]
  colonoscopy:
    type: date
    ask: ["When did the patient have a colonoscopy?", "Colonoscopy date"]
    says: ["A colonoscopy on {v} found two polyps.", "Screened by colonoscopy, {v}."]
    traps: ["A mammogram on {v} was normal.", "{Her} brother had a colonoscopy on {v}.", "The colonoscopy booked for {v} was cancelled."]
  allergy:
    type: text
    ask: ["To what medicine does the patient have an allergy?", "Known drug allergies"]
    values: [cephalexin, ibuprofen, oxycodone, doxycycline, lidocaine]
    says: ["Has an allergy to {v}, with itching.", "Drug allergies - {v}.", "Wears a bracelet for a {v} allergy."]
    traps: ["{Her} niece is allergic to {v}.", "Denies any allergy to {v}.", "Was given {v} in the hospital with good effect."]
  pharmacy:
    type: text
    ask: ["Which pharmacy does the patient use?", "Name of pharmacy"]
    values: [Hillcrest, Brightwell, Oakmont, Riverbend, Stanhope]
    says: ["Pharmacy: {v}.", "Prescriptions are filled at {v} Pharmacy."]
    traps: ["Attends the {v} senior center.", "The pharmacy closes early on Sundays."]
  dentures:
    type: boolean
    ask: ["Does the patient wear dentures?", "Dentures?"]
    says:
      true: ["Wears upper and lower dentures.", "Dentures fit well."]
      false: ["Has natural teeth and no dentures.", "{She} doesn't wear dentures."]
    traps: ["{Her} roommate wears dentures.", "The dentist may suggest dentures."]
  cough:
    type: boolean
    ask: ["Does the patient have a cough now?"]
    changes: true
    says:
      true: ["Has a dry cough, worse at night.", "Afebrile, but the cough is productive."]
      false: ["No wheeze, cough or sputum.", "The cough has gone.", "Cough: absent."]
    traps: ["Told to report a new cough.", "{Her} grandchild has a cough."]
  warfarin:
    type: boolean
    ask: ["Is the patient on warfarin at present?", "Does the patient take warfarin?"]
    changes: true
    says:
      true: ["Warfarin is taken each evening.", "Anticoagulated with warfarin."]
      false: ["No longer takes warfarin.", "Warfarin was stopped by cardiology.", "Switched from warfarin to apixaban."]
    traps: ["{Her} uncle bled on warfarin.", "Was handed a leaflet about warfarin."]
  bathing:
    type: choice
    ask: ["How much help does the patient need with bathing?", "Bathing ability"]
    options: [independent, supervision, hands-on help, dependent]
    changes: true
    says:
      independent: ["Independent with bathing.", "Bathes without any help."]
      supervision: ["Needs supervision for bathing.", "Showers with supervision only."]
      hands-on help: ["Bathing takes hands-on help from one person."]
      dependent: ["Fully dependent for bathing.", "Bathing: dependent."]
    traps: ["Independent with feeding.", "The goal is to be independent in bathing."]
  transport:
    type: choice
    ask: ["How does the patient get to appointments?", "Transport to appointments"]
    options: [own car, taxi, bus, wheelchair van]
    changes: true
    says:
      own car: ["Drives {Her} own car to appointments."]
      taxi: ["Goes to appointments by taxi.", "Takes a taxi to the clinic."]
      bus: ["Rides the bus to appointments."]
      wheelchair van: ["A wheelchair van provides transport to appointments."]
    traps: ["Retired bus driver.", "Two appointments are on the calendar."]
  conditions:
    type: multi_choice
    ask: ["Tick each of the patient's diagnoses."]
    options: [gout, glaucoma, anemia, dementia]
    says: ["Long-standing {v}.", "Under treatment for {v}.", "Problem list has {v}."]
    traps: ["There are no signs of {v}.", "A grandmother had {v}.", "Will be tested for {v}.", "{v} was ruled out."]
