#include "report/skyline_chart.h"

#include <algorithm>
#include <array>
#include <bit>
#include <format>
#include <ranges>

#include "base/words.h"
#include "report/layout.h"
#include "report/markup.h"

namespace yardage {
namespace {

constexpr int kRunsDrawn = 30;
constexpr int kLeft = 70;
constexpr int kTop = 50;
constexpr int kWidth = 800;
constexpr int kHeight = 280;

constexpr std::string_view kStyle = R"(<style>
svg.skyline{--ink:#24292f;--paper:#fff;--grid:#d8dee4;--run:#57606a;--plan:#0b6bcb;background:var(--paper);font:13px system-ui,sans-serif}
@media (prefers-color-scheme:dark){svg.skyline{--ink:#e6edf3;--paper:#0d1117;--grid:#30363d;--run:#adb6c0;--plan:#58a6ff}}
.skyline text{fill:var(--ink)} .skyline .grid{stroke:var(--grid)}
.skyline .run{fill:none;stroke:var(--run);stroke-opacity:.5} .skyline .run:hover{stroke-opacity:1;stroke-width:2}
.skyline .plan{fill:var(--plan);fill-opacity:.18;stroke:var(--plan);stroke-width:2}
</style>)";

// The most memory in each of `count` equal parts of the time from zero.
std::vector<std::int64_t> columns_of(const Skyline& skyline, TimeMs end_ms, std::int64_t count) {
  std::vector<std::int64_t> columns(count);
  for (const Skyline::Block& block : skyline.blocks()) {
    for (std::int64_t column = block.start_ms * count / end_ms; column * end_ms < block.end_ms * count; ++column) {
      columns[column] = std::max(columns[column], block.load.memory_mb());
    }
  }
  return columns;
}

double height_of(std::int64_t memory_mb, std::int64_t top_mb) {
  return kTop + kHeight * (1 - static_cast<double>(memory_mb) / static_cast<double>(top_mb));
}

std::string outline(const Skyline& skyline, TimeMs end_ms, std::int64_t top_mb) {
  std::string path = std::format("M{} {}", kLeft, kTop + kHeight);
  std::int64_t level_mb = 0;
  for (int x = kLeft; const std::int64_t memory_mb : columns_of(skyline, end_ms, kWidth)) {
    if (std::exchange(level_mb, memory_mb) != memory_mb)
      path += std::format("H{}V{:.1f}", x, height_of(memory_mb, top_mb));
    ++x;
  }
  return level_mb == 0 ? path : std::format("{}H{}V{}", path, kLeft + kWidth, kTop + kHeight);
}

TimeMs tick_ms_for(TimeMs span_ms) {
  for (const TimeMs unit_ms : {TimeMs{10}, kSecondMs, kMinuteMs, kHourMs}) {
    for (const TimeMs count : {1, 2, 5, 10, 30}) {
      if (span_ms <= 8 * count * unit_ms) return count * unit_ms;
    }
  }
  return (span_ms / 8 / kDayMs + 1) * kDayMs;
}

std::string axes(TimeMs end_ms, std::int64_t top_mb, std::int64_t tick_mb) {
  std::string svg;
  for (std::int64_t memory_mb = 0; memory_mb <= top_mb; memory_mb += tick_mb) {
    svg += std::format(
        R"(<path class="grid" d="M{0} {1:.1f}h{2}"/><text x="{3}" y="{1:.1f}" dy="4" text-anchor="end">{4}</text>)",
        kLeft, height_of(memory_mb, top_mb), kWidth, kLeft - 8, memory_mb == 0 ? "0" : memory_words(memory_mb));
  }
  for (TimeMs time_ms = 0; time_ms <= end_ms; time_ms += tick_ms_for(end_ms)) {
    svg += std::format(R"(<text x="{}" y="{}" text-anchor="middle">{}</text>)", kLeft + time_ms * kWidth / end_ms,
                       kTop + kHeight + 20, time_ms == 0 ? "submitted" : brief_duration(time_ms));
  }
  return svg;
}

}  // namespace

std::string text_chart(const Skyline& skyline) {
  constexpr std::array<std::string_view, 9> kEighths = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  constexpr std::int64_t kRows = 8;
  constexpr std::int64_t kColumns = 72;
  const std::vector<std::int64_t> columns = columns_of(skyline, skyline.end_ms(), kColumns);
  const std::int64_t top_mb = std::max<std::int64_t>(skyline.peak().memory_mb(), 1);
  std::string text;
  for (std::int64_t row = kRows - 1; row >= 0; --row) {
    text += std::format("{:>9} │", row == kRows - 1 ? memory_words(top_mb) : "");
    for (const std::int64_t memory_mb : columns) {
      text += kEighths[std::clamp<std::int64_t>((memory_mb * 8 * kRows + top_mb - 1) / top_mb - 8 * row, 0, 8)];
    }
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  return std::format("{}{:>11}{:>{}}\n", text, "0", brief_duration(skyline.end_ms()), kColumns);
}

std::string svg_chart(const History& history, const Skyline& estimate) {
  const auto runs = std::span(history.runs).last(std::min<std::size_t>(history.runs.size(), kRunsDrawn));
  const auto skylines = runs | std::views::transform(&PastRun::skyline) | std::ranges::to<std::vector>();
  TimeMs end_ms = std::max<TimeMs>(estimate.end_ms(), 1);
  std::int64_t peak_mb = estimate.peak().memory_mb();
  for (const Skyline& skyline : skylines) {
    end_ms = std::max(end_ms, skyline.end_ms());
    peak_mb = std::max(peak_mb, skyline.peak().memory_mb());
  }
  const auto tick_mb = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(peak_mb / 6 + 1)));
  const std::int64_t top_mb = (peak_mb / tick_mb + 1) * tick_mb;

  const std::string title = escaped(std::format("Memory of {} over time", history.pipeline));
  std::string svg = std::format(
      R"(<svg class="skyline" xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {} {}" role="img" aria-label="{}">{})"
      R"(<text x="{}" y="18" font-weight="600">{}</text>{})",
      kLeft + kWidth + 40, kTop + kHeight + 32, title, kStyle, kLeft, title, axes(end_ms, top_mb, tick_mb));
  svg += std::format(R"(<path class="run" d="M{} 34h20"/><text x="{}" y="38">The last {}</text>)", kLeft, kLeft + 26,
                     count_of(std::ssize(runs), "run"));
  if (!estimate.empty()) {
    svg += std::format(
        R"(<path class="plan" d="M{} 29h20v10h-20z"/><text x="{}" y="38">Estimate</text><path class="plan" d="{}"/>)",
        kLeft + 170, kLeft + 196, outline(estimate, end_ms, top_mb));
  }
  for (const auto [run, skyline] : std::views::zip(runs, skylines)) {
    svg += std::format(R"(<path class="run" d="{}"><title>{}</title></path>)", outline(skyline, end_ms, top_mb),
                       escaped(run.id));
  }
  return svg + "</svg>\n";
}

}  // namespace yardage
