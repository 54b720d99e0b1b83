<?xml version="1.0"?>
<!-- One queue for everything. A reservation is a guarantee, and not also a cap. -->
<configuration>
  <property><name>yarn.scheduler.capacity.root.queues</name><value>shared</value></property>
  <property><name>yarn.scheduler.capacity.root.shared.capacity</name><value>100</value></property>
  <property><name>yarn.scheduler.capacity.root.shared.user-limit-factor</name><value>-1</value></property>
  <property><name>yarn.scheduler.capacity.maximum-am-resource-percent</name><value>0.3</value></property>
  <property><name>yarn.scheduler.capacity.per-node-heartbeat.maximum-offswitch-assignments</name><value>8</value></property>
</configuration>
