tools:
  - path: latest_lab.tool.yaml
    agents: [form-field-*, audit-question-*]
