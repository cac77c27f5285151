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
  {% set previous = project.lineage.previous[version] %}
  <entry>
    <id>{{ entry.id }}</id>
    <title>{{ project.name }} {{ version }}</title>
    <published>{{ entry.published.isoformat(timespec="seconds") }}</published>
    <updated>{{ entry.published.isoformat(timespec="seconds") }}</updated>
    <link href="{{ site }}{{ links.compare(project.name, previous, version) if previous else links.release(project.name, version) }}"/>
    <summary>{{ entry.summary }}</summary>
  </entry>
  {% endfor %}
</feed>
