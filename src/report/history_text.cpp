#include "report/history_text.h"

#include <algorithm>
#include <format>

#include "base/dates.h"
#include "base/words.h"
#include "report/layout.h"
#include "report/skyline_chart.h"

namespace yardage {
namespace {

constexpr std::size_t kStepsListed = 20;

std::string gb_hours(double mb_seconds) {
  const double amount = mb_seconds / 1024 / 3600;
  return std::format("{:.{}f}", amount, amount < 10 ? 3 : 1);
}

std::string load_text(const Load& load) {
  return std::format("{}, {}", memory_words(load.memory_mb()), count_of(load.vcores(), "vcore"));
}

std::string steps_table(const Estimate& estimate) {
  const std::vector<Skyline::Block> blocks = estimate.skyline.blocks(0, estimate.skyline.end_ms());
  if (blocks.size() > kStepsListed)
    return std::format("It has {}; --json lists them.\n", count_of(std::ssize(blocks), "level"));
  Rows rows = {{"From", "To", "Memory", "Vcores"}};
  for (const Skyline::Block& block : blocks) {
    rows.push_back({brief_duration(block.start_ms), brief_duration(block.end_ms), memory_words(block.load.memory_mb()),
                    with_commas(block.load.vcores())});
  }
  return table(">>>>", rows);
}

std::string back_test_text(const BackTest& test) {
  Rows rows = {{"Reserving", "GB-hours", "Wasted", "Work undone", "Runs in time"}};
  for (const auto& [name, score] :
       {std::pair("this estimate", test.estimate), {"the peak", test.peak}, {"the mean", test.mean}}) {
    rows.push_back({name, gb_hours(score.reserved_mb_seconds), percent(score.wasted),
                    std::format("{:.1f}%", 100 * score.undone),
                    std::format("{} of {}", score.runs_in_time, test.runs_tested)});
  }
  return std::format("Back-test: made from the first {}, and tried on the last {}\n{}", count_of(test.runs_seen, "run"),
                     with_commas(test.runs_tested), table("<>>>>", rows));
}

}  // namespace

std::string moment_text(TimeMs time_ms) {
  return is_date(time_ms) ? date_text(time_ms) + "Z" : brief_duration(time_ms);
}

Rows pipeline_rows(std::span<const PipelineFacts> pipelines) {
  Rows rows = {{"Pipeline", "Runs", "Jobs", "Period", "Median length", "Last run"}};
  for (const PipelineFacts& facts : pipelines) {
    rows.push_back({facts.name, with_commas(facts.runs), with_commas(facts.jobs),
                    facts.period ? brief_duration(facts.period->length_ms) : "-",
                    brief_duration(facts.median_length_ms), moment_text(facts.last_ms)});
  }
  return rows;
}

Rows run_rows(const History& history) {
  Rows rows = {{"Run", "Submitted", "Jobs", "Length", "Peak memory", "Peak vcores", "GB-hours", "Outcome"}};
  for (const PastRun& run : history.runs) {
    const Skyline skyline = run.skyline();
    rows.push_back({run.id, moment_text(run.submit_ms()), with_commas(std::ssize(run.jobs)),
                    brief_duration(skyline.end_ms()), memory_words(skyline.peak().memory_mb()),
                    with_commas(skyline.peak().vcores()), gb_hours(skyline.resource_seconds(kMemory)),
                    run.succeeded() ? "succeeded" : "failed"});
  }
  return rows;
}

std::string pipelines_text(std::span<const PipelineFacts> pipelines) {
  return pipelines.empty() ? "There are no pipelines.\n" : table("<>>>>>", pipeline_rows(pipelines));
}

std::string history_text(const History& history) { return table("<>>>>>><", run_rows(history)); }

std::string estimate_text(const Estimate& estimate) {
  const Skyline& skyline = estimate.skyline;
  std::string text =
      fact("Pipeline", std::format("{}, from {}; {}", estimate.pipeline, count_of(estimate.runs, "run"),
                                   estimate.period ? "it recurs every " + brief_duration(estimate.period->length_ms)
                                                   : "it has no period")) +
      fact("Reserve", std::format("{} GB-hours over {}, in steps of {}", gb_hours(skyline.resource_seconds(kMemory)),
                                  brief_duration(skyline.end_ms()), brief_duration(estimate.step_ms))) +
      fact("Peak",
           std::format("{}; most containers are of {}", load_text(skyline.peak()), load_text(estimate.container)));
  if (estimate.method == EstimateMethod::kCover) {
    text += fact("Covers", std::format("{} of {}, at every step", with_commas(estimate.runs_covered),
                                       count_of(estimate.runs, "run")));
  }
  if (!skyline.empty()) text += std::format("\n{}\n{}", text_chart(skyline), steps_table(estimate));
  return estimate.back_test ? std::format("{}\n{}", text, back_test_text(*estimate.back_test)) : text;
}

}  // namespace yardage
