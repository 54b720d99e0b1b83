#pragma once

#include <cstdint>
#include <filesystem>

namespace yardage {

// Makes a file or folder appear whole or not at all. Write it at `path()`, a hidden place beside the target, then
// `publish()`. Without that call the staged copy is removed and whatever was at the target stays as it was.
class StagedOutput {
 public:
  enum class Replaces : std::uint8_t { kItsOwnKind, kFileOrFolder };

  // Makes the target's parent folders. Throws InputError if nothing can be written there.
  explicit StagedOutput(const std::filesystem::path& target);
  StagedOutput(const StagedOutput&) = delete;
  StagedOutput& operator=(const StagedOutput&) = delete;
  ~StagedOutput();

  // Does not exist yet: the caller makes a file or a folder there.
  const std::filesystem::path& path() const { return staged_; }
  // Flushes to disk and replaces the target in one step. The caller decides beforehand whether it may be replaced.
  void publish(Replaces replaces = Replaces::kItsOwnKind);

 private:
  std::filesystem::path target_;
  std::filesystem::path staged_;
};

}  // namespace yardage
