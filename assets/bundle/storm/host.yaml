# Add to storm.yaml on the host of the machine {{ self::quoted(host.machine) }}, and restart its supervisor.
# A host that stands for several machines lists all their host tags in one map.
supervisor.resources.map: {"{{ host.tag }}": 1000.0}
{%- if host.offer_mb > self::DEFAULT_OFFER_MB %}
supervisor.memory.capacity.mb: {{ host.offer_mb }}.0
{%- endif %}
