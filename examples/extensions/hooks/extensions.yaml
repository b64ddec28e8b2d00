hooks:
  - event: tool_start
    call: callbacks.py:announce
  - event: tool_start
    tools: [search_chart]
    matching: (?i)psychotherapy|substance use
    block: Do not search for behavioural health records.
  - event: tool_end
    agents: [form-field-*]
    matching: (?i)weight
    append: Prefer a measured weight to one that the patient reports.
  - event: tool_end
    call: callbacks.py:record
