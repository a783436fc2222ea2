# ./run mkdocs serve
site_name: Hearthwatch
strict: true
use_directory_urls: false  # so that it can be read from a folder
theme:
  name: readthedocs
  highlightjs: false  # it would come from a CDN
extra_css: [site.css]
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
nav:
  - Home: index.md
  - Limits: limits.md
  - Guides:
      - The person: guides/person.md
      - A family carer: guides/carer.md
      - A clinician: guides/clinician.md
      - A care provider: guides/provider.md
      - A researcher: guides/researcher.md
  - Running it:
      - running/setup.md
      - running/sources.md
      - running/importing.md
      - running/alerts.md
      - running/access.md
      - running/location-privacy.md
      - running/service.md
      - running/organisations.md
      - running/desk.md
      - running/scaling.md
  - Reference:
      - commands.md
      - reference/settings.md
      - reference/api.md
      - reference/formats.md
      - reference/exports.md
      - reference/outputs.md
      - reference/insights.md
  - Methods:
      - methods/detection.md
      - methods/vitals.md
      - methods/slow-change.md
      - methods/places.md
      - methods/outdoors.md
      - methods/activities.md
      - methods/patterns.md
      - methods/papers.md
      - figures.md
  - Developing:
      - developing/architecture.md
      - developing/plug-ins.md
      - developing/simulator.md
