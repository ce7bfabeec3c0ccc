<?xml version="1.0" encoding="UTF-8"?>
<kmodule xmlns="http://www.drools.org/xsd/kmodule">
  <kbase name="stock" packages="depot.model, depot.stock" equalsBehavior="equality">
    <ksession name="stock"/>
  </kbase>
  <kbase name="billing" packages="!depot.stock, depot.*">
    <ksession name="billing"/>
  </kbase>
</kmodule>
