// Draws a figure with gnuplot.
#pragma once

#include <string>

#include "src/figures.hpp"

namespace cavity::program {

/// Throws InputError unless the name ends in .svg or .png, and gnuplot can draw that.
void check_plottable(const std::string& name);

/// The picture's bytes. gnuplot never sees the file's name, and gets all text as octal escapes.
std::string render(const Figure& figure, const std::string& title, const std::string& name);

}  // namespace cavity::program
