# Add to config.yaml of the TaskManager for the machine {{ self::quoted(host.machine) }}, and restart it.
# One that stands for several machines lists all their host tags, and adds up their sizes.
external-resources: [{{ host.tag }}]
external-resource.{{ host.tag }}.amount: 1000
# These take the place of any sizes above, and leave {{ host.offer_mb }} MB of task heap.
taskmanager.memory.process.size: {{ self.process_mb() }}m
taskmanager.memory.managed.size: 0m
