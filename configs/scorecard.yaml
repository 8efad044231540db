# A validation pack for a rating model in its second year. Everything in it is made up.
extends: scorecard/policy.yaml
previous: scorecard/results-2025.json

title: Personal loan scorecard
note: The loans, the volume, the policy, the findings and the opinion are made up.
date: 2026-03-16

datasets:
  Development: {path: ../sample_data/scorecard.csv, where: {year: 2022}}
  2023 vintage: {path: ../sample_data/scorecard.csv, where: {year: 2023}}
  2024 vintage: {path: ../sample_data/scorecard.csv, where: {year: 2024}}
main: 2024 vintage
outcome: {column: default}
models:
  scorecard: {score: pd, cutoff: none}
volume: {cases: 12000, per: year}
columns: {grade: grade}
segments: [channel]
features:
  arrears: {}
  debt_ratio: {bands: [20, 30, 40, 50]}
  tenure: {bands: [2, 5, 10]}
labels:
  arrears: {name: past arrears, 0: no past arrears}
  debt_ratio: debt ratio (%)
  tenure: years as a customer

about:
  name: Personal loan PD scorecard
  version: "1.0"
  owner: Credit risk
  risk_tier: High
  purpose: Puts each new personal loan in one of seven grades, each with a probability of default (PD).
  outcome_definition: A loan defaults if it is 90 days past due within 12 months of being granted.
  intended_use: Provisions and portfolio reporting for personal loans.
  excluded_use: Accepting or declining applications.
  limitations: [It was built on granted loans only., No year in the data had a recession.]

chapters:
  - {title: "Is the design sound?", file: scorecard/soundness.md, after: previous, covers: conceptual_soundness}

opinion:
  rating: Approved with conditions
  by: Model validation
  reason: Only grade D fails, and a larger provision covers it until it is fixed
  conditions:
    - Raise grade D’s loss provision by 60% now, and fix the model for high debt ratios by 30 September 2026
    - Build a challenger model by 30 June 2026
  next_review: 2027-03-31

findings:
  - id: F1
    title: No challenger model was built
    severity: medium
    owner: Model development
    due: 2025-12-31
    response: Work began in February 2026.
  - id: F2
    title: The definition of default is not documented
    severity: medium
    status: closed
    owner: Credit risk
    due: 2025-09-30
    response: It was added to the model's documentation in August 2025.
  - {id: F3, title: Overrides of grades are not logged, severity: low, owner: Credit operations, due: 2026-06-30}
  - id: F4
    title: Grade D fails because of high-debt loans
    severity: high
    owner: Model development
    due: 2026-09-30
    detail: Grade D fails Policy 5.2, and all of its excess defaults have a debt ratio over 30%. Refit that input on the loans of 2022 to 2024.
    response: Accepted. A margin applies from the first quarter's provisions.
