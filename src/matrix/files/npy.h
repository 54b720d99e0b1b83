#pragma once

#include "matrix/files/format.h"

// NumPy's .npy: booleans, integers and floats of either byte order, in up to two dimensions.
namespace yardage::matrix {

void read_npy_header(MatrixFile& file);
std::shared_ptr<const Source> read_npy(const Reading& reading);
// Writes the header now, and each block where it belongs.
std::function<void(Key, const Block&)> npy_writer(RawFile file, const Grid& grid);

}  // namespace yardage::matrix
