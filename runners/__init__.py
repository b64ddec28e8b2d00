"""All model work. It knows neither Celery nor the store."""
