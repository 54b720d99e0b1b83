#pragma once

#include "matrix/files/format.h"

// Hadoop SequenceFiles of blocks or cells. SystemML and SystemDS differ only in their classes' names.
namespace yardage::matrix {

void read_binary_header(MatrixFile& file);
std::shared_ptr<const Source> read_binary(const Reading& reading);
Layout lay_out_for_systemml(const Source& source, Meta& meta, Workers& workers);
Layout lay_out_for_systemds(const Source& source, Meta& meta, Workers& workers);

}  // namespace yardage::matrix
