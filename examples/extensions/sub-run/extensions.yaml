max_depth: 1
plugins:
  - path: specialists
    agents: [form-field-*, audit-question-*]
