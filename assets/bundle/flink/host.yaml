# Add to config.yaml of the TaskManager for the machine {{ machine }}, and restart it.
# One that stands for several machines lists all their pins, and adds up their heaps.
external-resources: [{{ pin }}]
external-resource.{{ pin }}.amount: 1000
taskmanager.memory.task.heap.size: {{ offer_mb }}m
