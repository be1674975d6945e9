"""A clinician's word in place of a model's.

A case lists its overrides. Each result is worked out without them, kept as the model's own answer,
and then given as the clinician says it, so that no reader of a result need look at that list.
"""
