#pragma once

#include <string_view>

#include "model/job_record.h"
#include "trace/reading.h"

// Formats that say what each job held, and not what its tasks were. They are scanned a job at a time.
namespace yardage {

// `head` is the beginning of a file.
bool is_manager_log(std::string_view head);
bool is_estimator_log(std::string_view head);

// Reads all of `reading.files` as one log, in order of time, in memory that follows the running applications.
void scan_manager_log(Reading& reading, const JobSink& sink);
void scan_estimator_log(Reading& reading, const JobSink& sink);

// Makes each job's containers its tasks, asked for as long after its master starts as they began.
void read_scanned(Reading& reading, void (*scan)(Reading&, const JobSink&));

}  // namespace yardage
