#pragma once

// Research formats whose jobs are graphs.
namespace yardage {

class Reading;

// WfCommons' JSON, of schema 1.0 to 1.5.
void read_wfformat(Reading& reading);
// LinkedIn's replay format, with a JSON object for each application.
void read_dynoyarn(Reading& reading);

}  // namespace yardage
