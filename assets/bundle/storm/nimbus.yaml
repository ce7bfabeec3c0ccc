# Add to storm.yaml on Nimbus, and restart it. Storm's default scheduler ignores host tags.
storm.scheduler: "org.apache.storm.scheduler.resource.ResourceAwareScheduler"
# A bolt that asks for a host tag can run nowhere else, so a host that comes back must not be kept out.
blacklist.scheduler.tolerance.count: 100000
blacklist.scheduler.resume.time.secs: 10
