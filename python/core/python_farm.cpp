#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include "base/error.h"
#include "core/python_farm.h"

namespace yardage {
namespace {

namespace nb = nanobind;

class PythonFarm final : public Farm {
 public:
  explicit PythonFarm(nb::object farm) : farm_(std::move(farm)) {}
  ~PythonFarm() override {
    const nb::gil_scoped_acquire lock;
    farm_.reset();
  }

  std::size_t width() override {
    return locked([&] { return nb::cast<std::size_t>(farm_.attr("width")()); });
  }
  Share share(std::string_view bytes) override {
    return locked([&] { return nb::cast<Share>(farm_.attr("share")(nb::bytes(bytes.data(), bytes.size()))); });
  }
  void release(std::int32_t stage) override {
    locked([&] { farm_.attr("release")(stage); });
  }

  std::vector<std::string> run(const Stage& stage, const std::stop_token& stop) override {
    const std::stop_callback on_stop(stop, [this] { locked([&] { farm_.attr("cancel")(); }); });
    try {
      return locked([&] {
        std::vector<std::string> records;
        const nb::bytes request(stage.request.data(), stage.request.size());
        for (const nb::handle record :
             farm_.attr("run")(stage.job, request, stage.tasks, stage.number, stage.sources, stage.shares)) {
          const auto bytes = nb::cast<nb::bytes>(record);
          records.emplace_back(bytes.c_str(), bytes.size());
        }
        return records;
      });
    } catch (const FarmError&) {
      if (stop.stop_requested()) throw Interrupted();
      throw;
    }
  }

 private:
  template <typename Call>
  static std::invoke_result_t<Call> locked(const Call& call) {
    const nb::gil_scoped_acquire lock;
    try {
      return call();
    } catch (const nb::python_error& error) {
      const std::string message = nb::str(error.value()).c_str();
      if (error.matches(nb::module_::import_("yardage._errors").attr("InputError"))) throw FarmInputError(message);
      throw FarmError(message);
    }
  }

  nb::object farm_;
};

}  // namespace

std::shared_ptr<Farm> python_farm(nb::object farm) { return std::make_shared<PythonFarm>(std::move(farm)); }

}  // namespace yardage
