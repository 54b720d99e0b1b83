#pragma once

namespace yardage::matrix {

// Keeps BLAS to the thread that calls it, for as long as this lasts. Blocks are what runs in parallel.
class SingleThreadedBlas {
 public:
  SingleThreadedBlas();
  SingleThreadedBlas(const SingleThreadedBlas&) = delete;
  SingleThreadedBlas& operator=(const SingleThreadedBlas&) = delete;
  ~SingleThreadedBlas();

 private:
  int threads_before_;
};

// OpenBLAS starts a thread for each core as it loads, and they spin for a tenth of a second. A program that uses it
// only through Yardage can end them at once.
void end_blas_threads();

}  // namespace yardage::matrix
