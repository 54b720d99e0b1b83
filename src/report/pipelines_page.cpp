#include "report/pipelines_page.h"

#include <cctype>
#include <format>

#include "report/history_text.h"
#include "report/markup.h"
#include "report/skyline_chart.h"

namespace yardage {
namespace {

constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>Yardage pipelines</title>
<link rel="icon" href="data:,">
<style>
:root{color-scheme:light dark}
body{font:15px/1.5 system-ui,sans-serif;max-width:60rem;margin:2rem auto;padding:0 1rem;color:light-dark(#24292f,#e6edf3);background:light-dark(#fff,#0d1117)}
table{border-collapse:collapse;width:100%;font-variant-numeric:tabular-nums}
th,td{padding:.25rem .6rem;text-align:right;border-bottom:1px solid #8884}
:is(th,td):first-child{text-align:left;overflow-wrap:anywhere}
a{color:light-dark(#0b6bcb,#58a6ff)}
</style>
<h1>Pipelines</h1>
)";

std::string link_to(std::string_view pipeline) {
  std::string query;
  for (const unsigned char byte : pipeline) {
    query += std::isalnum(byte) != 0 ? std::string(1, static_cast<char>(byte)) : std::format("%{:02X}", byte);
  }
  return std::format(R"(<a href="?pipeline={}#shown">{}</a>)", query, escaped(pipeline));
}

std::string html_table(const Rows& rows, std::string (*first_cell)(std::string_view)) {
  std::string html = "<table>";
  for (const std::vector<std::string>& row : rows) {
    const bool heading = &row == &rows.front();
    html += "<tr>";
    for (const std::string& cell : row) {
      html += (heading ? "<th>" : "<td>") + (!heading && &cell == &row.front() ? first_cell(cell) : escaped(cell));
    }
    html += '\n';
  }
  return html + "</table>\n";
}

}  // namespace

std::string pipelines_page(std::span<const PipelineFacts> pipelines, const std::optional<ShownPipeline>& shown) {
  std::string html(kHead);
  html += pipelines.empty() ? "<p>There are none yet. Add logs with <code>yardage history add</code>, or upload one.\n"
                            : html_table(pipeline_rows(pipelines), link_to);
  if (!shown) return html;
  html += std::format("<h2 id=\"shown\">{}</h2>\n", escaped(shown->history.pipeline));
  if (!shown->why_no_estimate.empty()) html += std::format("<p>No estimate for {}\n", escaped(shown->why_no_estimate));
  return html + svg_chart(shown->history, shown->estimate) + html_table(run_rows(shown->history), escaped);
}

}  // namespace yardage
