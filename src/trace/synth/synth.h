#pragma once

namespace yardage {

class Reading;

// Draws jobs from the spec of SLS's synthetic load generator.
void read_synth(Reading& reading);

}  // namespace yardage
