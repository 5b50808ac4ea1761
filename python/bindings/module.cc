#include <chrono>
#include <optional>

#include "bindings.h"
#include "tamis/base/error.h"
#include "tamis/base/large_blocks.h"
#include "tamis/base/memory.h"
#include "tamis/report/terminal/progress.h"

namespace tamis::python {
namespace {

// Has tamis._progress show long work, and wipe that when the work ends.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() {
    if (!line_.is_valid()) return;
    const nb::error_scope kept;
    Py_XDECREF(PyObject_CallMethod(line_.ptr(), "wipe", nullptr));
    PyErr_Clear();
  }

  void update(const Progress& progress) {
    using namespace std::chrono_literals;
    const auto now = std::chrono::steady_clock::now();
    if (now < start_ + 1s || now < last_ + 200ms) return;
    last_ = now;
    if (!line_.is_valid()) line_ = nb::module_::import_("tamis._progress").attr("ProgressLine")();
    const std::string text =
        progress.stage.empty() ? fmt::format("Working, {} s so far", (now - start_) / 1s) : describe(progress);
    line_.attr("show")(text, progress.done, progress.total);
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::chrono::steady_clock::time_point last_;
  nb::object line_;
};

}  // namespace

void run(int threads, std::size_t cells, const std::function<void(const Job&)>& work) {
  if (cells < 2000) {
    work(Job(1));
    return;
  }
  const Job job(threads);
  std::optional<nb::python_error> interrupt;
  ProgressLine progress;
  job.poll([&] {
    const nb::gil_scoped_acquire acquired;
    try {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      progress.update(job.progress());
    } catch (nb::python_error& error) {
      interrupt.emplace(std::move(error));
    }
    return interrupt.has_value();
  });
  try {
    const nb::gil_scoped_release released;
    work(job);
  } catch (const Error&) {
    if (!interrupt) throw;
  }
  if (interrupt) throw std::move(*interrupt);
}

namespace {

void translate(const std::exception_ptr& thrown, void* type) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    PyErr_SetString(static_cast<PyObject*>(type), error.message().worded(as_keyword).c_str());
  }
}

}  // namespace
}  // namespace tamis::python

NB_MODULE(_core, module) {  // NOLINT
  const nanobind::object error = nanobind::steal(PyErr_NewException("tamis._core.Error", PyExc_ValueError, nullptr));
  module.attr("Error") = error;
  nanobind::register_exception_translator(tamis::python::translate, error.ptr());
  tamis::keep_freed_blocks(std::min(tamis::usual_memory() / 16, std::size_t{384} << 20U));
  module.attr("version") = TAMIS_VERSION;
  tamis::python::bind_columns(module);
  tamis::python::bind_sparse(module);
  tamis::python::bind_files(module);
  tamis::python::bind_forest(module);
  tamis::python::bind_explain(module);
  tamis::python::bind_measures(module);
  tamis::python::bind_linear(module);
  tamis::python::bind_matrix_steps(module);
  tamis::python::bind_select(module);
  tamis::python::bind_text(module);
  tamis::python::bind_plan(module);
  tamis::python::bind_recipe(module);
  tamis::python::bind_records(module);
  tamis::python::bind_remote(module);
  tamis::python::bind_deployment(module);
  tamis::python::bind_images(module);
}
