#pragma once

#include <string>

#include "model/history.h"

namespace yardage {

// Memory over time, in block characters. The skyline is not empty.
std::string text_chart(const Skyline& skyline);

// An SVG of the latest runs as lines over an estimate, which may be empty. It follows the viewer's light or dark
// scheme.
std::string svg_chart(const History& history, const Skyline& estimate);

}  // namespace yardage
