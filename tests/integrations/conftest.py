import os

# Haystack reads this once, when it is imported, which is as the tests are collected.
os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "False"
