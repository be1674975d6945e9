"""What each revision of a case changed, and by how much.

It is worked out from the stored revisions when it is asked for, so every earlier revision has it
too, and nothing of a patient is stored twice.
"""
