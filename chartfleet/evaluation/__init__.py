"""Scores results against labels: `report(judge(results, read_labels(content, name).labels).items)`."""
