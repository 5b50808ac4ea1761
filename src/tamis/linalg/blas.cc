#include "tamis/linalg/blas.h"

#include <cblas.h>
#include <lapack.h>

#include <algorithm>
#include <limits>
#include <mutex>

#include "tamis/base/error.h"

// Only the builds with threads have it.
extern "C" [[gnu::weak]] int blas_thread_shutdown_();  // NOLINT(readability-identifier-naming)

namespace tamis {
namespace {

// OpenBLAS has one count of threads for a process, which NumPy may share. It is 1 while any of these lives.
class OneThread {
 public:
  OneThread() {
    const std::scoped_lock lock(state().mutex);
    if (state().users++ > 0) return;
    state().threads = openblas_get_num_threads();
    if (state().threads > 1) openblas_set_num_threads(1);
  }

  OneThread(const OneThread&) = delete;
  OneThread& operator=(const OneThread&) = delete;

  ~OneThread() {
    const std::scoped_lock lock(state().mutex);
    if (--state().users == 0 && state().threads > 1) openblas_set_num_threads(state().threads);
  }

 private:
  struct State {
    std::mutex mutex;
    int users = 0;
    int threads = 1;
  };

  static State& state() {
    static State shared;
    return shared;
  }
};

int narrow(std::size_t size) {
  if (size > std::numeric_limits<int>::max()) fail("a matrix may have at most 2³¹ − 1 rows and columns");
  return static_cast<int>(size);
}

template <class Cell>
int step_of(PanelOf<Cell> panel) {
  return std::max(1, narrow(panel.step));
}
CBLAS_TRANSPOSE flag_of(Form form) { return form == Form::plain ? CblasNoTrans : CblasTrans; }

template <class Cell>
int inner_size(PanelOf<Cell> a, Form form) {
  return narrow(form == Form::plain ? a.width : a.rows);
}

void divide(CBLAS_SIDE side, ConstPanel lower, Form form, Panel other) {
  const OneThread alone;
  cblas_dtrsm(CblasColMajor, side, CblasLower, flag_of(form), CblasNonUnit, narrow(other.rows), narrow(other.width), 1,
              lower.cells, step_of(lower), other.cells, step_of(other));
}

}  // namespace

void multiply(ConstPanel a, Form a_form, ConstPanel b, Form b_form, Panel out, double keep, double factor) {
  const OneThread alone;
  if (out.width == 1 && b_form == Form::plain && b.rows > 0) {
    cblas_dgemv(CblasColMajor, flag_of(a_form), narrow(a.rows), narrow(a.width), factor, a.cells, step_of(a), b.cells,
                1, keep, out.cells, 1);
  } else {
    cblas_dgemm(CblasColMajor, flag_of(a_form), flag_of(b_form), narrow(out.rows), narrow(out.width),
                inner_size(a, a_form), factor, a.cells, step_of(a), b.cells, step_of(b), keep, out.cells, step_of(out));
  }
}

void add_square(ConstPanel a, Form form, Panel out, double factor) {
  const OneThread alone;
  cblas_dsyrk(CblasColMajor, CblasLower, flag_of(form), narrow(out.rows), inner_size(a, form), factor, a.cells,
              step_of(a), 1, out.cells, step_of(out));
}

bool factor_in_place(Panel square) {
  const OneThread alone;
  const int size = narrow(square.rows);
  const int step = step_of(square);
  int status = 0;
  LAPACK_dpotrf("L", &size, square.cells, &step, &status);
  return status == 0;
}

void divide_from_left(ConstPanel lower, Form form, Panel right) { divide(CblasLeft, lower, form, right); }
void divide_from_right(Panel left, ConstPanel lower, Form form) { divide(CblasRight, lower, form, left); }

double condition_number(ConstPanel lower, double norm) {
  const OneThread alone;
  const int size = narrow(lower.rows);
  const int step = step_of(lower);
  std::vector<double> work(3 * lower.rows);
  std::vector<int> signs(lower.rows);
  double reciprocal = 0;
  int status = 0;
  LAPACK_dpocon("L", &size, lower.cells, &step, &norm, &reciprocal, work.data(), signs.data(), &status);
  return 1 / reciprocal;
}

void multiply(PanelOf<const float> a, Form a_form, PanelOf<const float> b, Form b_form, PanelOf<float> out, double keep,
              double factor) {
  const OneThread alone;
  cblas_sgemm(CblasColMajor, flag_of(a_form), flag_of(b_form), narrow(out.rows), narrow(out.width),
              inner_size(a, a_form), static_cast<float>(factor), a.cells, step_of(a), b.cells, step_of(b),
              static_cast<float>(keep), out.cells, step_of(out));
}

void add_square(PanelOf<const float> a, Form form, PanelOf<float> out, double factor) {
  const OneThread alone;
  cblas_ssyrk(CblasColMajor, CblasLower, flag_of(form), narrow(out.rows), inner_size(a, form),
              static_cast<float>(factor), a.cells, step_of(a), 1, out.cells, step_of(out));
}

bool factor_in_place(PanelOf<float> square) {
  const OneThread alone;
  const int size = narrow(square.rows);
  const int step = step_of(square);
  int status = 0;
  LAPACK_spotrf("L", &size, square.cells, &step, &status);
  return status == 0;
}

void divide_from_right(PanelOf<float> left, PanelOf<const float> lower, Form form) {
  const OneThread alone;
  cblas_strsm(CblasColMajor, CblasRight, CblasLower, flag_of(form), CblasNonUnit, narrow(left.rows), narrow(left.width),
              1, lower.cells, step_of(lower), left.cells, step_of(left));
}

void add_to_triangle(Panel upper, Panel rows) {
  const OneThread alone;
  const int count = narrow(rows.rows);
  const int width = narrow(rows.width);
  const int block = std::min(width, 16);
  const int upper_step = step_of(upper);
  const int rows_step = step_of(rows);
  const int trapezoid = 0;
  Dense factors(static_cast<std::size_t>(block), rows.width);
  Dense work = factors;
  int status = 0;
  LAPACK_dtpqrt(&count, &width, &trapezoid, &block, upper.cells, &upper_step, rows.cells, &rows_step,
                factors.values().data(), &block, work.values().data(), &status);
}

std::vector<double> diagonalise(Panel square) {
  const OneThread alone;
  const int size = narrow(square.rows);
  const int step = step_of(square);
  std::vector<double> values(square.rows);
  Reals work(1 + (80 + 2 * square.rows) * square.rows + 8192);
  std::vector<int> places(3 + 5 * square.rows);
  const int work_size = narrow(work.size());
  const int places_size = narrow(places.size());
  int status = 0;
  LAPACK_dsyevd("V", "L", &size, square.cells, &step, values.data(), work.writable(), &work_size, places.data(),
                &places_size, &status);
  if (status != 0) fail("the eigenvalues did not converge");
  return values;
}

std::vector<int> factor_with_pivots(Panel& square) {
  const OneThread alone;
  const int size = narrow(square.rows);
  const int step = step_of(square);
  const double usual_tolerance = -1;
  std::vector<int> pivots(square.rows);
  std::vector<double> work(2 * square.rows);
  int rank = 0;
  int status = 0;
  LAPACK_dpstrf("L", &size, square.cells, &step, pivots.data(), &rank, &usual_tolerance, work.data(), &status);
  square.width = static_cast<std::size_t>(rank);
  return pivots;
}

std::vector<double> singular_values(Panel a, Panel left) {
  const OneThread alone;
  const std::size_t count = std::min(a.rows, a.width);
  const int rows = narrow(a.rows);
  const int width = narrow(a.width);
  const int step = step_of(a);
  const int left_step = step_of(left);
  const int right_step = narrow(count);
  std::vector<double> values(count);
  Reals right(count * a.width);
  Reals work((4 * count + 140) * count + 64 * (a.rows + a.width));
  std::vector<int> places(8 * count);
  const int work_size = narrow(work.size());
  int status = 0;
  LAPACK_dgesdd("S", &rows, &width, a.cells, &step, values.data(), left.cells, &left_step, right.writable(),
                &right_step, work.writable(), &work_size, places.data(), &status);
  if (status != 0) fail("the singular values did not converge");
  return values;
}

std::vector<double> diagonalise_band(std::vector<double> diagonal, std::vector<double> beside, std::size_t rank,
                                     Panel vectors) {
  const OneThread alone;
  const int size = narrow(diagonal.size());
  const int step = step_of(vectors);
  const int first = size - narrow(rank) + 1;
  const int last = first + narrow(vectors.width) - 1;
  const double unused = 0;
  std::vector<double> values(diagonal.size());
  std::vector<double> work(5 * diagonal.size());
  std::vector<int> places(5 * diagonal.size());
  std::vector<int> failed(diagonal.size());
  int found = 0;
  int status = 0;
  LAPACK_dstevx("V", "I", &size, diagonal.data(), beside.data(), &unused, &unused, &first, &last, &unused, &found,
                values.data(), vectors.cells, &step, work.data(), places.data(), failed.data(), &status);
  if (status != 0) fail("the eigenvalues did not converge");
  values.resize(vectors.width);
  return values;
}

void stop_blas_threads() {
  openblas_set_num_threads(1);
  if (blas_thread_shutdown_ != nullptr) blas_thread_shutdown_();
}

}  // namespace tamis
