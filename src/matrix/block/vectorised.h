#pragma once

namespace yardage::matrix {

// A loop that is compiled both with and without AVX2. The processor picks at start-up.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define YARDAGE_VECTORISED [[gnu::target_clones("arch=x86-64-v3", "default"), gnu::flatten]]
#else
#define YARDAGE_VECTORISED
#endif

}  // namespace yardage::matrix
