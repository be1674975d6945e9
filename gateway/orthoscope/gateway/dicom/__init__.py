"""DICOM: instances in, and results out. docs/integrators/dicom.md is the conformance statement."""
