<?xml version="1.0"?>
<!-- A reservation takes its share back by preemption, and at Hadoop's default pace that would take minutes. -->
<configuration>
  <property>
    <name>yarn.resourcemanager.scheduler.monitor.enable</name>
    <value>true</value>
  </property>
  <property>
    <name>yarn.resourcemanager.monitor.capacity.preemption.total_preemption_per_round</name>
    <value>1</value>
  </property>
  <property>
    <name>yarn.resourcemanager.monitor.capacity.preemption.natural_termination_factor</name>
    <value>1</value>
  </property>
  <property>
    <name>yarn.resourcemanager.monitor.capacity.preemption.max_ignored_over_capacity</name>
    <value>0</value>
  </property>
</configuration>
