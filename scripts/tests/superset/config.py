"""Settings for a throwaway Superset, whose state lives in SUPERSET_HOME."""

FEATURE_FLAGS = {"ENABLE_TEMPLATE_PROCESSING": True}

# The check calls the application in its own process, with no browser and no port.
WTF_CSRF_ENABLED = False
RATELIMIT_ENABLED = False
