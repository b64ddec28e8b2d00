plugins:
  - path: pharmacy
    agents: [form-field-*]
