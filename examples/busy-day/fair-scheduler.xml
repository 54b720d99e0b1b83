<?xml version="1.0"?>
<allocations>
  <queue name="etl">
    <weight>45</weight>
  </queue>
  <!-- The jobs name these two without a parent, and the Fair Scheduler does not search for it. -->
  <queue name="adhoc">
    <weight>24.5</weight>
  </queue>
  <queue name="reports">
    <weight>10.5</weight>
  </queue>
  <queue name="ml">
    <weight>20</weight>
    <maxResources>30%</maxResources>
  </queue>
</allocations>
