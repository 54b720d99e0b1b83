#pragma once

#include "matrix/files/format.h"

namespace yardage::matrix {

std::shared_ptr<const Source> read_csv(const Reading& reading);
Layout lay_out_csv(const Source& source, Meta& meta, Workers& workers);

}  // namespace yardage::matrix
