# What the replay on real Hadoop needs beyond the main environment. `./dev conformance` installs it.
name: yardage-java
channels:
  - conda-forge
  - nodefaults
dependencies:
  - openjdk=17
  - maven=3.9
