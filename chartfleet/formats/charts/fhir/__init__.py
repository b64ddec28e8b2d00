"""FHIR R4 resources as documents."""
