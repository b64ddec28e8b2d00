# More sentences to tune on, laid out as in tune.yaml.
dates: ["%m/%d/%Y", "%d %b %Y", "%b %d, %Y"]
filler:
  - Pleasant and cooperative throughout.
  - Heart sounds regular, no murmur heard.
  - Abdomen soft and not tender.
  - Went over the 3 zones of the action plan.
  - Pathways in the home are well lit.
  - Drinks about 6 cups of fluid a day.
  - Completed 10 repetitions of each seated exercise.
  - Supplies were restocked.
  - Mood is good.
  - Voiding without difficulty.
  - Next visit agreed with the patient.
  - Pedal pulses palpable on both sides.
topics:
  weight:
    type: number
    ask: ["Latest recorded weight, in kg", "How much does the patient weigh now, in kilograms?"]
    range: [52, 110]
    changes: true
    says: ["Weighed in at {v} kg before breakfast.", "Vitals: T 36.7 C, RR 16, weight {v} kg.", "Scale reads {v} kg."]
    change: ["Weight has gone from {old} kg to {v} kg."]
    traps: ["The dietitian would like a weight near {v} kg.", "Lifting limit is 5 kg.", "{Her} spouse, whose weight is {v} kg, cannot help with transfers."]
  metoprolol:
    type: number
    ask: ["How many mg of metoprolol does the patient take now?", "Metoprolol: present dose in mg"]
    values: [12.5, 25, 50, 100, 200]
    changes: true
    says: ["Continues on metoprolol {v} mg at bedtime.", "Med list - amlodipine 5 mg; metoprolol {v} mg; senna 8.6 mg."]
    change: ["Cardiology adjusted metoprolol to {v} mg from {old} mg.", "Stop metoprolol {old} mg and begin metoprolol {v} mg."]
    traps: ["Sertraline {v} mg each morning.", "A bottle of metoprolol {v} mg in the kitchen belongs to a neighbor."]
  pulse:
    type: number
    ask: ["What is the most recent heart rate?", "Pulse at the last visit"]
    range: [56, 108]
    changes: true
    says: ["HR {v}, regular.", "Apical pulse {v} bpm at rest."]
    traps: ["Hold the beta blocker for a heart rate under {v}."]
  glucose:
    type: number
    ask: ["What was the latest blood glucose, in mg/dL?"]
    range: [84, 260]
    changes: true
    says: ["Fingerstick glucose {v} mg/dL.", "Blood sugar this morning was {v}.", "Blood glucose: {v}."]
    traps: ["Report any blood glucose greater than {v} mg/dL.", "Total cholesterol {v} mg/dL."]
  ejection_fraction:
    type: number
    ask: ["Left ventricular ejection fraction (%)"]
    values: [25, 30, 35, 45, 55, 60]
    says: ["Echo: LVEF {v}%.", "The ejection fraction was estimated at {v} percent."]
    traps: ["Ate {v}% of lunch.", "An echocardiogram to measure ejection fraction is due in 3 months."]
  surgery:
    type: date
    ask: ["What was the date of the hip surgery?", "When did the patient have hip surgery?"]
    says: ["Underwent right hip surgery on {v}.", "S/p left hip replacement {v}."]
    traps: ["Cataract surgery was done on {v}.", "A hip x-ray was taken on {v}."]
  fall:
    type: date
    ask: ["Date of the patient's last fall", "When did the patient last fall?"]
    says: ["{She} fell in the bathroom on {v}.", "Most recent fall: {v}, no injury."]
    traps: ["Fall prevention leaflet mailed on {v}.", "{Her} sister fell on {v} and cannot visit."]
  allergy:
    type: text
    ask: ["Which medication is the patient allergic to?", "Medication allergies"]
    values: [amoxicillin, tramadol, erythromycin, naproxen, vancomycin]
    says: ["Known allergy to {v} (swelling).", "ALLERGY - {v}", "Breaks out in hives with {v}; listed as an allergy."]
    traps: ["A nephew has an allergy to {v}.", "Testing ruled out an allergy to {v}.", "Finished a course of {v} last year."]
  language:
    type: text
    ask: ["What is the patient's preferred language?"]
    values: [Spanish, Polish, Cantonese, Tagalog, English]
    says: ["Preferred language is {v}.", "{She} prefers to speak {v}."]
    traps: ["The aide also speaks {v}.", "Speech and language therapy is not needed."]
  insulin:
    type: boolean
    ask: ["Is the patient taking insulin?", "Does the patient currently use insulin?"]
    changes: true
    says:
      true: ["Injects insulin glargine every night.", "{She} takes insulin with meals."]
      false: ["Not on insulin.", "Insulin has been discontinued.", "Manages without insulin."]
    traps: ["{Her} grandson takes insulin.", "Asked what insulin costs."]
  alcohol:
    type: boolean
    ask: ["Does the patient drink alcohol?", "Alcohol use?"]
    says:
      true: ["Drinks alcohol, two beers most evenings.", "Alcohol: a glass of wine daily."]
      false: ["Negative for tobacco, alcohol and drug use.", "{She} abstains from alcohol.", "Alcohol: none."]
    traps: ["{Her} father drank alcohol heavily.", "Cleaned the site with an alcohol swab."]
  edema:
    type: boolean
    ask: ["Does the patient have edema at present?"]
    changes: true
    says:
      true: ["2+ pitting edema to both shins.", "Skin is not broken, though there is edema of the left foot."]
      false: ["Extremities without cyanosis or edema.", "The edema has resolved."]
    traps: ["Taught to watch for edema.", "Elevate the legs if edema develops."]
  diet:
    type: choice
    ask: ["What diet is the patient on at present?", "Diet"]
    options: [regular, low sodium, diabetic, pureed]
    changes: true
    says:
      regular: ["Eats a regular diet.", "Diet: regular, no restrictions."]
      low sodium: ["Keeps to a low sodium diet.", "On a salt-restricted diet."]
      diabetic: ["Follows a diabetic diet."]
      pureed: ["Diet is pureed rather than regular.", "All meals are pureed."]
    traps: ["{Her} sister is on a diabetic diet.", "Hopes to be on a regular diet by summer."]
  code_status:
    type: choice
    ask: ["What is the code status?"]
    options: [full code, DNR, comfort care]
    changes: true
    says:
      full code: ["Remains full code.", "Code status confirmed as full code."]
      DNR: ["Code status is DNR.", "Signed a do-not-resuscitate order today."]
      comfort care: ["Code status: comfort care only."]
    traps: ["Door code is in the office file.", "{Her} late mother was DNR."]
  conditions:
    type: multi_choice
    ask: ["Select every diagnosis that the patient has."]
    options: [COPD, atrial fibrillation, depression, osteoporosis]
    says: ["Known {v}, stable.", "Active problem: {v}.", "Was diagnosed with {v} in 2019."]
    traps: ["Work-up was negative for {v}.", "An aunt has {v}.", "{v} runs in the family.", "{She} has never had {v}."]
