// The routines of OpenBLAS that Tamis uses. Each runs on the calling thread alone, since OpenBLAS's own threads would
// change digits with their number. dense.h shares work out over them.
#pragma once

#include <cstdint>
#include <vector>

#include "tamis/linalg/panel.h"

namespace tamis {

enum class Form : std::uint8_t { plain, transposed };

// out = keep · out + factor · a · b, each in its form.
void multiply(ConstPanel a, Form a_form, ConstPanel b, Form b_form, Panel out, double keep = 0, double factor = 1);
// Adds factor · a · aᵀ to the lower half of `out`, with `a` in its form.
void add_square(ConstPanel a, Form form, Panel out, double factor = 1);

// Turns the lower half of a symmetric matrix into L, where LLᵀ is the matrix. False if it is not positive definite.
bool factor_in_place(Panel square);
// Replaces `right` with L⁻¹ · right, and `left` with left · L⁻¹, for L in its form.
void divide_from_left(ConstPanel lower, Form form, Panel right);
void divide_from_right(Panel left, ConstPanel lower, Form form);
// An estimate of the condition number of LLᵀ, whose 1-norm is given.
double condition_number(ConstPanel lower, double norm);

// Cholesky's factor with pivots, for a matrix that may be singular. Returns the row of the matrix, from 1, that each
// of its rows stands for, and narrows `square` to its rank.
std::vector<int> factor_with_pivots(Panel& square);
// The singular values of `a`, which it spoils, falling. `left` gets a vector for each.
std::vector<double> singular_values(Panel a, Panel left);

// Some of those in single precision.
void multiply(PanelOf<const float> a, Form a_form, PanelOf<const float> b, Form b_form, PanelOf<float> out, double keep,
              double factor);
void add_square(PanelOf<const float> a, Form form, PanelOf<float> out, double factor);
bool factor_in_place(PanelOf<float> square);
void divide_from_right(PanelOf<float> left, PanelOf<const float> lower, Form form);

// Replaces an upper triangle with the R of a QR factorisation of it stacked on `rows`, which it spoils.
void add_to_triangle(Panel upper, Panel rows);

// The eigenvalues of a symmetric matrix, rising, from its lower half. Its columns become the eigenvectors.
std::vector<double> diagonalise(Panel square);
// The same for a tridiagonal matrix: as many as `vectors` has columns, starting with the `rank`-th greatest.
std::vector<double> diagonalise_band(std::vector<double> diagonal, std::vector<double> beside, std::size_t rank,
                                     Panel vectors);

// Ends OpenBLAS's own threads, which spin for a while after it is loaded. Only a program should ask.
void stop_blas_threads();

}  // namespace tamis
