<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <id>{{ id }}</id>
  <title>{{ project.name }} releases</title>
  <updated>{{ updated.isoformat(timespec="seconds") }}</updated>
  <author><name>opcat</name></author>
  <link rel="self" href="{{ site }}{{ links.feed(project.name) }}"/>
  <link href="{{ site }}{{ links.project(project.name) }}"/>
  {% for entry in entries %}
  {% set version = entry.release.version %}
  {% set previous, tally = project.lineage.previous[version], activity.tallies.get(version) %}
  <entry>
    <id>{{ entry.id }}</id>
    <title>{{ project.name }} {{ version }}</title>
    <published>{{ entry.published.isoformat(timespec="seconds") }}</published>
    <updated>{{ entry.updated.isoformat(timespec="seconds") }}</updated>
    <link href="{{ site }}{{ links.compare(project.name, previous, version) if previous else links.release(project.name, version) }}"/>
    <summary>
      {%- if tally -%}
      {{ "Operators" if activity.operators_only else "Public ops" }} since {{ previous }}: {{ tally.added|number }} added, {{ tally.changed|number }} changed, {{ tally.removed|number }} removed; {{ tally.broken|number }} with breaking changes.
      {%- elif previous -%}
      What changed since {{ previous }} is not known.
      {%- else -%}
      The catalog has no earlier release to compare it with.
      {%- endif %}
      {%- if not entry.release.complete %} Only part of this release was seen.{% endif -%}
    </summary>
  </entry>
  {% endfor %}
</feed>
