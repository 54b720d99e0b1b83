# SystemML 1.2 runs only on Java 8. `./dev against-systemml` installs it.
name: yardage-systemml
channels:
  - conda-forge
  - nodefaults
dependencies:
  - openjdk=8
