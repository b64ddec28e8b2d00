"""All that happens before an agent sees a question, and the grading that audit and chat share."""
