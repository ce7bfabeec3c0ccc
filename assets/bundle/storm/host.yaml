# Add to storm.yaml on the host of the machine {{ machine }}, and restart its supervisor.
# A host that stands for several machines lists all their host tags in one map.
supervisor.resources.map: {"{{ tag }}": 1000.0}
{%- if let Some(mb) = offer_mb %}
supervisor.memory.capacity.mb: {{ mb }}.0
{%- endif %}
