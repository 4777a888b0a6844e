"""Setting a study up, and changing it later, in the browser.

The forms edit a study file's own keys, so the study file's checks are the only checks.
"""
