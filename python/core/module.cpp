// yardage._core. The package turns its arguments into a command line, so each option is read and checked in one place.
#include <arrow/c/abi.h>
#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <chrono>
#include <future>
#include <system_error>

#include "app/farm_hand.h"
#include "app/run_tables.h"
#include "base/version.h"
#include "cli/arguments.h"
#include "cli/program.h"
#include "core/python_farm.h"

namespace yardage {
namespace {

namespace nb = nanobind;
using namespace nb::literals;

// The interpreter only learns of Ctrl-C when it is asked, so the work has another thread while this one asks.
template <typename Work>
auto interruptibly(const Work& work) {
  std::stop_source stop;
  auto result = std::async(std::launch::async, work, stop.get_token());
  const auto ended = [&] {
    const nb::gil_scoped_release unlocked;
    return result.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready;
  };
  while (!ended()) {
    if (PyErr_CheckSignals() == 0) continue;
    nb::python_error raised;
    stop.request_stop();
    while (!ended()) {
    }
    throw std::move(raised);
  }
  return result.get();
}

// Names in traces need not be UTF-8.
nb::object text_of(std::string_view bytes) {
  return nb::bytes(bytes.data(), bytes.size()).attr("decode")("utf-8", "replace");
}
std::string_view view_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }
std::vector<std::string> words_of(const std::vector<nb::bytes>& arguments) {
  std::vector<std::string> words;
  words.reserve(arguments.size());
  for (const nb::bytes& argument : arguments) words.emplace_back(view_of(argument));
  return words;
}

FarmMaker maker_of(const nb::object& farm) {
  return [made = farm.is_none() ? nullptr : python_farm(farm)](const std::string& /*master*/) { return made; };
}

Output call(const std::vector<nb::bytes>& arguments, const std::shared_ptr<const Workload>& workload,
            const std::map<std::string, const Simulated*>& runs, const nb::object& farm,
            const std::filesystem::path& results_folder) {
  const std::vector<std::string> words = words_of(arguments);
  const FarmMaker make_farm = maker_of(farm);
  return interruptibly([&](const std::stop_token& stop) {
    Context context(stop);
    context.make_farm = make_farm;
    context.workload = workload;
    for (const auto& [name, run] : runs) context.runs[name] = run->inputs;
    context.results_folder = results_folder;
    context.wants_page = true;
    return parse_arguments(words)(context);
  });
}

// `start` takes the master, and gives a farm.
int run_as_program(const std::vector<nb::bytes>& arguments, const nb::callable& start) {
  const std::vector<std::string> words = words_of(arguments);
  const nb::gil_scoped_release unlocked;
  return run_program(words, [&start](const std::string& master) {
    const nb::gil_scoped_acquire lock;
    return python_farm(start(master));
  });
}

struct Hand {
  FarmHand work;

  void run(const nb::bytes& request, std::int64_t number, const std::vector<nb::bytes>& shares,
           const nb::callable& next_record, const nb::callable& emit) const {
    FarmTask task{std::string(view_of(request)), number};
    for (const nb::bytes& share : shares) task.shares.push_back(view_of(share));
    task.next_record = [&] {
      const nb::object record = next_record();
      return record.is_none() ? std::nullopt : std::optional<std::string>(view_of(nb::cast<nb::bytes>(record)));
    };
    task.emit = [&](std::int32_t stage, std::int64_t taker, std::string_view record) {
      emit(stage, taker, nb::bytes(record.data(), record.size()));
    };
    work(task);
  }
};

nb::capsule stream_of(const Table& table, const nb::object& /*requested_schema*/) {
  auto stream = std::make_unique<ArrowArrayStream>();
  table.export_to(stream.get());
  return {stream.release(), "arrow_array_stream", [](void* held) noexcept {
            const std::unique_ptr<ArrowArrayStream> owned(static_cast<ArrowArrayStream*>(held));
            if (owned->release != nullptr) owned->release(owned.get());
          }};
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  const auto raise = [](const char* name, const std::exception& error) {
    PyErr_SetObject(nb::module_::import_("yardage._errors").attr(name).ptr(), text_of(error.what()).ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    raise("InputError", error);
  } catch (const UsageError& error) {
    raise("InputError", error);
  } catch (const FarmInputError& error) {
    raise("InputError", error);
  } catch (const FarmError& error) {
    raise("SparkError", error);
  } catch (const std::system_error& error) {
    PyErr_SetObject(PyExc_OSError, text_of(error.what()).ptr());
  }
}

void declare(nb::module_& module) {
  nb::register_exception_translator(translate);
  module.attr("version") = std::string(version());
  nb::class_<Table>(module, "Table").def("__arrow_c_stream__", stream_of, "requested_schema"_a = nb::none());
  const nb::class_<Workload> opaque(module, "Workload");
  nb::class_<Simulated>(module, "Run")
      .def(
          "table", [](const Simulated& run, const std::string& name) { return result_table(run, name); },
          nb::call_guard<nb::gil_scoped_release>())
      .def("rows", [](const Simulated& run) {
        RowTables tables = interruptibly([&](const std::stop_token& stop) { return row_tables(run.inputs, {stop}); });
        return nb::make_tuple(std::move(tables.containers), std::move(tables.timeline));
      });
  nb::class_<Output>(module, "Output")
      .def_prop_ro("text", [](const Output& output) { return text_of(output.text); })
      .def_prop_ro("page", [](const Output& output) { return text_of(output.page); })
      .def_prop_ro("warnings",
                   [](const Output& output) {
                     nb::list warnings;
                     for (const std::string& warning : output.notes.warnings) warnings.append(text_of(warning));
                     return warnings;
                   })
      .def_ro("workload", &Output::workload)
      .def_ro("run", &Output::run);
  nb::class_<Hand>(module, "Hand")
      .def(nb::new_([](const nb::bytes& job) { return std::make_shared<Hand>(make_farm_hand(view_of(job))); }))
      .def("run", &Hand::run);
  module.def("call", call, "arguments"_a, "workload"_a.none(), "runs"_a, "farm"_a.none(), "results_folder"_a);
  module.def("run_as_program", run_as_program);
}

}  // namespace
}  // namespace yardage

NB_MODULE(_core, module) { yardage::declare(module); }
