#include <chrono>
#include <future>

#include "bindings.h"
#include "tamis/base/error.h"

namespace tamis::python {

void run(int threads, std::size_t cells, const std::function<void(const Job&)>& work) {
  using namespace std::chrono_literals;
  if (cells < 2000) {
    work(Job(1));
    return;
  }
  const Job job(threads);
  bool interrupted = false;
  std::future<void> done;
  {
    // Python runs its signal handlers only on the main thread, so this one stays free to look.
    const nb::gil_scoped_release released;
    done = std::async(std::launch::async, [&] { work(job); });
    while (!interrupted && done.wait_for(30ms) != std::future_status::ready) {
      const nb::gil_scoped_acquire acquired;
      interrupted = PyErr_CheckSignals() != 0;
    }
    if (interrupted) job.cancel();
    done.wait();
  }
  if (interrupted) throw nb::python_error();
  done.get();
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
  module.attr("version") = TAMIS_VERSION;
  tamis::python::bind_forest(module);
  tamis::python::bind_explain(module);
  tamis::python::bind_measures(module);
  tamis::python::bind_linear(module);
  tamis::python::bind_select(module);
  tamis::python::bind_text(module);
  tamis::python::bind_plan(module);
  tamis::python::bind_recipe(module);
  tamis::python::bind_remote(module);
}
