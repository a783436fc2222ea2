"""The clinician's pages, under a person's Trends tab."""

from hearthwatch.web.pages.routing import joined
from hearthwatch.web.pages.trends import downloads, measures, scores, studies, vitals

router = joined(measures, studies, vitals, scores, downloads)
