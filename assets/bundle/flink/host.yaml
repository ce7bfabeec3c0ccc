# Add to config.yaml of the TaskManager for the machine {{ self::quoted(host.machine) }}, and restart it.
# One that stands for several machines lists all their host tags, and adds up their heaps.
external-resources: [{{ host.tag }}]
external-resource.{{ host.tag }}.amount: 1000
taskmanager.memory.task.heap.size: {{ host.offer_mb }}m
