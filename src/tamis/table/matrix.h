#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "tamis/table/column.h"

namespace tamis {

// A view of columns of reals, which is what models take. Someone else keeps the values alive.
struct Matrix {
  std::size_t rows = 0;
  std::vector<const double*> columns;
  std::size_t stride = 1;  // The step from row to row. A function that takes any other than 1 says so.

  std::size_t width() const { return columns.size(); }
  double operator()(std::size_t row, std::size_t column) const { return columns[column][row * stride]; }
  std::span<const double> column(std::size_t j) const { return {columns[j], rows}; }

  Matrix slice(std::size_t first, std::size_t count) const {
    Matrix part{count, columns, stride};
    for (const double*& start : part.columns) start += first * stride;
    return part;
  }
};

// A matrix that owns its values, column after column.
class Dense {
 public:
  Dense() = default;
  // Filled with zeros.
  Dense(std::size_t rows, std::size_t width) : rows_(rows), width_(width), values_(rows * width) {}
  // As many columns as the values fill.
  Dense(std::size_t rows, std::vector<double> values)
      : rows_(rows), width_(values.size() / rows), values_(std::move(values)) {}

  std::size_t rows() const { return rows_; }
  std::size_t width() const { return width_; }
  double& operator()(std::size_t row, std::size_t column) { return values_[column * rows_ + row]; }
  double operator()(std::size_t row, std::size_t column) const { return values_[column * rows_ + row]; }
  std::span<double> column(std::size_t j) { return {values_.data() + j * rows_, rows_}; }
  std::span<const double> column(std::size_t j) const { return {values_.data() + j * rows_, rows_}; }
  std::vector<double>& values() { return values_; }
  const std::vector<double>& values() const { return values_; }

  Matrix view() const {
    Matrix matrix{.rows = rows_};
    for (std::size_t j = 0; j < width_; ++j) matrix.columns.push_back(column(j).data());
    return matrix;
  }

 private:
  std::size_t rows_ = 0;
  std::size_t width_ = 0;
  std::vector<double> values_;
};

inline Dense transposed(const Matrix& matrix) {
  Dense result(matrix.width(), matrix.rows);
  for (std::size_t j = 0; j < matrix.width(); ++j) {
    for (std::size_t row = 0; row < matrix.rows; ++row) result(j, row) = matrix(row, j);
  }
  return result;
}

inline Dense take_rows(const Matrix& matrix, std::span<const std::uint32_t> rows) {
  Dense cells(rows.size(), matrix.width());
  for (std::size_t j = 0; j < cells.width(); ++j) {
    for (std::size_t i = 0; i < rows.size(); ++i) cells(i, j) = matrix(rows[i], j);
  }
  return cells;
}

inline Matrix as_matrix(std::span<const double> column) { return {column.size(), {column.data()}}; }

// Columns that all hold reals.
inline Matrix as_matrix(std::span<const Column> columns, std::size_t rows) {
  Matrix matrix{.rows = rows};
  for (const Column& column : columns) matrix.columns.push_back(std::get<Reals>(column).data());
  return matrix;
}

}  // namespace tamis
