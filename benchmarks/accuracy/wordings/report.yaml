# Sentences for the invented charts that figures are reported on. Never tune against these.
# They share no sentence or question with the tune files.
dates: ["%m/%d/%Y", "%B %d, %Y", "%d-%b-%Y"]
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
  - Grip is equal in both hands.
  - Pharmacy delivers on Thursdays.
  - The cat was shut in the bedroom during the visit.
topics:
  weight:
    type: number
    ask: ["Patient's weight at the latest visit, in pounds", "What does the patient currently weigh (lbs)?"]
    range: [115, 240]
    changes: true
    says: ["Morning weight {v} lb on the home scale.", "VS stable, afebrile, wt {v} lb.", "Stepped on the scale: {v} pounds."]
    change: ["Weight now {v} lb, from {old} lb last week."]
    traps: ["Weight was {v} lb when {She} retired.", "The shower chair has a weight limit of {v} lb.", "Aims to get down to a weight of {v} lb."]
  warfarin:
    type: number
    ask: ["What dose of warfarin, in mg, is the patient on?", "Current warfarin dose (mg)"]
    values: [2, 2.5, 4, 5, 7.5]
    changes: true
    says: ["Warfarin {v} mg is taken each evening.", "In the pill planner: digoxin 0.125 mg, warfarin {v} mg, omeprazole 20 mg."]
    change: ["The clinic phoned to change warfarin from {old} mg to {v} mg.", "Warfarin is now {v} mg nightly; the {old} mg tablets were thrown out."]
    traps: ["Glipizide {v} mg with breakfast.", "{Her} husband is on warfarin {v} mg as well.", "Warfarin could go to {v} mg after the next INR."]
  saturation:
    type: number
    ask: ["Latest oxygen saturation (%)", "What is the most recent SpO2?"]
    range: [88, 100]
    changes: true
    says: ["SpO2 {v}% on room air.", "Oxygen saturation at rest is {v}%.", "O2 sat {v}% after walking to the kitchen."]
    traps: ["Parameters: report oxygen saturation below {v}%.", "Keep SpO2 at {v}% or higher."]
  respirations:
    type: number
    ask: ["Respiratory rate at the most recent visit"]
    range: [14, 27]
    changes: true
    says: ["Respirations {v} and unlabored.", "RR {v}, no accessory muscle use.", "Respiratory rate is {v} per minute."]
    traps: ["Phone the nurse when the respiratory rate goes past {v}."]
  inr:
    type: number
    ask: ["What was the last INR?", "Most recent INR result"]
    values: [1.6, 1.9, 2.2, 2.6, 3.1, 3.8]
    changes: true
    says: ["INR {v} by fingerstick.", "PT/INR drawn; INR came back at {v}."]
    traps: ["The INR goal is {v}.", "INR to be rechecked in 7 days."]
  braden:
    type: number
    ask: ["What is the Braden score?"]
    range: [12, 23]
    says: ["Braden score {v}.", "Scored {v} on the Braden scale."]
    traps: ["Morse fall score {v}.", "A Braden score of {v} or lower calls for a pressure mattress."]
  catheter:
    type: date
    ask: ["When was the catheter last changed?", "Date of the last catheter change"]
    says: ["Foley catheter changed {v} without trouble.", "The catheter was last changed on {v}."]
    traps: ["Dressing changed {v}.", "Catheter supplies were ordered on {v}."]
  discharged:
    type: date
    ask: ["On what date was the patient discharged from the hospital?", "Date of hospital discharge"]
    says: ["Discharged from the hospital on {v} in stable condition.", "Discharge date: {v}."]
    traps: ["{Her} wife was discharged from the hospital on {v}.", "Eye exam took place on {v}."]
  allergy:
    type: text
    ask: ["Name the drug to which the patient has an allergy.", "Allergy to medication"]
    values: [cephalexin, lisinopril, oxycodone, ibuprofen, azithromycin]
    says: ["Allergic to {v}; it gave {Her} lips a swelling.", "Allergy list: {v}."]
    traps: ["{Her} twin brother has a {v} allergy.", "Took {v} last spring with no sign of allergy.", "Denies any allergy to {v}."]
  pharmacy:
    type: text
    ask: ["Which pharmacy does the patient use?"]
    values: [Hillcrest, Marlow, Greenleaf, Bayside, Thornton]
    says: ["Prescriptions are filled at {v} Pharmacy.", "Pharmacy: {v}."]
    traps: ["Attends {v} Senior Center on Mondays.", "{Her} niece works at {v} Pharmacy."]
  dizzy:
    type: boolean
    ask: ["Is the patient having dizziness at present?", "Dizziness now?"]
    changes: true
    says:
      true: ["Complains of dizziness on standing.", "Has no headache, although dizziness comes on most mornings."]
      false: ["No dizziness or fainting.", "Says the dizziness is gone.", "{She} denies palpitations and dizziness."]
    traps: ["The new pill can cause dizziness.", "Told to sit down should dizziness occur."]
  hearing_aid:
    type: boolean
    ask: ["Does the patient wear hearing aids?"]
    says:
      true: ["Wears hearing aids in both ears.", "Hearing aids are in place and working."]
      false: ["Hears well without hearing aids.", "{She} has never needed hearing aids."]
    traps: ["{Her} roommate wears hearing aids.", "Was given a brochure about hearing aids."]
  drives:
    type: boolean
    ask: ["Does the patient drive?", "Is the patient still driving?"]
    says:
      true: ["{She} drives to church and the store.", "Still driving short distances."]
      false: ["{She} no longer drives.", "Gave up driving two years ago.", "Does not drive."]
    traps: ["{Her} son drives in from the city on weekends.", "Would like to ask the doctor about driving."]
  bathing:
    type: choice
    ask: ["How much help does the patient need with bathing now?", "Current bathing status"]
    options: [independent, supervision, moderate assistance, dependent]
    changes: true
    says:
      independent: ["Independent with bathing.", "Bathes without any help."]
      supervision: ["Needs supervision for bathing.", "Bathing: supervision only."]
      moderate assistance: ["Requires moderate assistance with bathing.", "Bathing takes moderate assistance of one."]
      dependent: ["Fully dependent for bathing."]
    traps: ["Long-term goal is to be independent with bathing.", "Needs supervision on the stairs."]
  residence:
    type: choice
    ask: ["What type of home does the patient live in?", "Type of residence"]
    options: [house, apartment, mobile home, group home]
    says:
      house: ["Lives in a one-level house.", "Owns the house where {She} lives."]
      apartment: ["Lives in a third-floor apartment.", "Residence: apartment with an elevator."]
      mobile home: ["{She} lives in a mobile home outside town."]
      group home: ["Has been a resident of a group home for years."]
    traps: ["{Her} son lives in an apartment nearby.", "Walks around the house twice a day for exercise."]
  conditions:
    type: multi_choice
    ask: ["Tick each condition that the patient has been diagnosed with."]
    options: [gout, glaucoma, anemia, hypothyroidism]
    says: ["Long-standing {v}, treated.", "Comorbidities include {v}.", "Takes medicine for {v}."]
    traps: ["There is no evidence of {v}.", "Both parents had {v}.", "Will be tested for {v} next month.", "A cousin was treated for {v}."]
