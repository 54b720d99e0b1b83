#include "matrix/block/blas_threads.h"

#include <cblas.h>
#include <dlfcn.h>

namespace yardage::matrix {

SingleThreadedBlas::SingleThreadedBlas() : threads_before_(openblas_get_num_threads()) {
  // Setting the number starts threads that have been ended.
  if (threads_before_ > 1) openblas_set_num_threads(1);
}

SingleThreadedBlas::~SingleThreadedBlas() {
  if (threads_before_ > 1) openblas_set_num_threads(threads_before_);
}

void end_blas_threads() {
  openblas_set_num_threads(1);
  // What OpenBLAS itself calls before a fork. Builds without a pool lack it.
  if (void* const shut_down = dlsym(RTLD_DEFAULT, "blas_thread_shutdown_")) reinterpret_cast<int (*)()>(shut_down)();
}

}  // namespace yardage::matrix
