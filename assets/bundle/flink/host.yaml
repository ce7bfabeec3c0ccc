# Add to config.yaml of the TaskManager for the machine {{ machine }}, and restart it.
# One that stands for several machines lists all their host tags, and adds up their heaps.
external-resources: [{{ tag }}]
external-resource.{{ tag }}.amount: 1000
taskmanager.memory.task.heap.size: {{ offer_mb }}m
