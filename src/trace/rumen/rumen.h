#pragma once

namespace yardage {

class Reading;

// A trace that Hadoop's Rumen made from job history, or its topology file.
void read_rumen(Reading& reading);

}  // namespace yardage
