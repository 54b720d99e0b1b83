#pragma once

#include "matrix/files/format.h"

// The formats with a cell on each line: SystemML's text cells, and MatrixMarket.
namespace yardage::matrix {

// Whether the first lines are "row column value".
bool looks_like_cells(std::string_view head);

void read_cells_header(MatrixFile& file);
std::shared_ptr<const Source> read_cells(const Reading& reading);
Layout lay_out_cells(const Source& source, Meta& meta, Workers& workers);

void read_market_header(MatrixFile& file);
std::shared_ptr<const Source> read_market(const Reading& reading);
Layout lay_out_market(const Source& source, Meta& meta, Workers& workers);

}  // namespace yardage::matrix
